# The library is compiled once, as gaussib_internal, which the extension and the tests link with its
# private headers. Users link the same objects as the shared library gaussib::gaussib.

include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
if(gaussib_missing)
  message(FATAL_ERROR "${gaussib_missing}")
endif()
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/src/*.cpp)
add_library(gaussib_internal OBJECT ${sources})
target_include_directories(gaussib_internal PUBLIC cpp/include cpp/src)
target_compile_features(gaussib_internal PUBLIC cxx_std_17)
target_link_libraries(gaussib_internal PUBLIC Eigen3::Eigen Threads::Threads ${CMAKE_DL_LIBS})

# Each folder is compiled as one unit, which parses Eigen and expands its templates once.
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_target_properties(gaussib_internal PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# These follow the flags of a project that calls add_subdirectory, and so undo them.
target_compile_options(gaussib_internal
  PUBLIC -fno-fast-math -fno-math-errno -fexceptions -frtti
         -UEIGEN_USE_BLAS -UEIGEN_USE_LAPACKE -UEIGEN_USE_MKL_ALL -UEIGEN_DEFAULT_TO_ROW_MAJOR
  PRIVATE -Wall -Wextra)
if(GAUSSIB_OPTIMISE)
  target_compile_options(gaussib_internal PRIVATE -O3 -DNDEBUG)
endif()

# Shared, so that the linker cannot replace the library's copy of an inline function, Eigen's or the
# standard library's, with one that was compiled under a program's flags.
add_library(gaussib SHARED)
add_library(gaussib::gaussib ALIAS gaussib)
target_include_directories(gaussib INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_compile_features(gaussib PUBLIC cxx_std_17)
target_link_libraries(gaussib PUBLIC Eigen3::Eigen PRIVATE gaussib_internal)
if(NOT APPLE)
  target_link_options(gaussib PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:-Bsymbolic-functions)
endif()

set(gaussib_lapack_scope GLOBAL)  # for the project that calls add_subdirectory
include(${CMAKE_CURRENT_LIST_DIR}/lapack.cmake)
