# The library, its headers and the CMake package, under the prefix or inside the wheel's gaussib folder.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(SKBUILD)
  set(include_dir gaussib/include)
  set(library_dir gaussib/lib)
  set(package_dir gaussib/share/cmake/gaussib)
  set(site_packages "\${CMAKE_CURRENT_LIST_DIR}/../../../..")
else()
  set(include_dir ${CMAKE_INSTALL_INCLUDEDIR})
  set(library_dir ${CMAKE_INSTALL_LIBDIR})
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gaussib)
  set(site_packages "")
endif()

install(DIRECTORY cpp/include/gaussib DESTINATION ${include_dir})
install(TARGETS gaussib EXPORT gaussibTargets DESTINATION ${library_dir}
  INCLUDES DESTINATION ${include_dir} )
install(EXPORT gaussibTargets NAMESPACE gaussib:: DESTINATION ${package_dir})

set(generated ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/gaussibConfig.cmake.in ${generated}/gaussibConfig.cmake
  INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${generated}/gaussibConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  ${generated}/gaussibConfig.cmake ${generated}/gaussibConfigVersion.cmake
  cmake/dependencies.cmake cmake/lapack.cmake cmake/linked_lapack.cpp
  DESTINATION ${package_dir})
