# The compiled library, gaussib::gaussib. Linking gaussib::lapack too moves large work to LAPACK.

include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
if(gaussib_missing)
  message(FATAL_ERROR "${gaussib_missing}")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/src/*.cpp)
add_library(gaussib STATIC ${sources})
add_library(gaussib::gaussib ALIAS gaussib)
add_library(gaussib_internal ALIAS gaussib)
# Each folder is compiled as one unit, which parses Eigen and expands its templates once.
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_target_properties(gaussib PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gaussib PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/src>)
target_compile_features(gaussib PUBLIC cxx_std_17)
target_compile_options(gaussib PRIVATE -Wall -Wextra -fno-math-errno)
target_link_libraries(gaussib PUBLIC Eigen3::Eigen Threads::Threads ${CMAKE_DL_LIBS})

set(gaussib_lapack_scope GLOBAL)  # for the project that calls add_subdirectory
include(${CMAKE_CURRENT_LIST_DIR}/lapack.cmake)
