# gaussib::gaussib is the header-only core. Linking gaussib::lapack too moves large work to LAPACK.

if(NOT TARGET Eigen3::Eigen)
  # The suffix finds the cmeel-eigen wheel under a site-packages folder in CMAKE_PREFIX_PATH.
  find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "gaussib needs Eigen 3.4 or newer; found ${Eigen3_VERSION}")
  endif()
endif()
find_package(Threads REQUIRED)

add_library(gaussib INTERFACE)
add_library(gaussib::gaussib ALIAS gaussib)
target_include_directories(gaussib INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_compile_features(gaussib INTERFACE cxx_std_17)
target_link_libraries(gaussib INTERFACE Eigen3::Eigen Threads::Threads)

if(NOT GAUSSIB_PYTHON)
  find_package(LAPACK QUIET)
endif()
if(LAPACK_FOUND)
  add_library(gaussib_lapack INTERFACE)
  add_library(gaussib::lapack ALIAS gaussib_lapack)
  target_compile_definitions(gaussib_lapack INTERFACE GAUSSIB_LAPACK_LINKED)
  target_link_libraries(gaussib_lapack INTERFACE gaussib::gaussib LAPACK::LAPACK)
endif()
