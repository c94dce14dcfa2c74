# gaussib::gaussib is the header-only core. Linking gaussib::lapack too moves large work to LAPACK.

include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
if(gaussib_missing)
  message(FATAL_ERROR "${gaussib_missing}")
endif()

add_library(gaussib INTERFACE)
add_library(gaussib::gaussib ALIAS gaussib)
target_include_directories(gaussib INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_compile_features(gaussib INTERFACE cxx_std_17)
target_link_libraries(gaussib INTERFACE Eigen3::Eigen Threads::Threads)

set(gaussib_lapack_scope GLOBAL)  # for the project that calls add_subdirectory
include(${CMAKE_CURRENT_LIST_DIR}/lapack.cmake)
