cmake_minimum_required(VERSION 3.21...4.1)
project(gaussib VERSION 0.1.0 LANGUAGES CXX)

set(tests_by_default OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(tests_by_default ON)
endif()
option(GAUSSIB_PYTHON "Build the Python extension" OFF)
option(GAUSSIB_TESTS "Build the C++ tests" ${tests_by_default})
option(GAUSSIB_OPTIMISE "Optimise the library whatever the build type" ON)
option(GAUSSIB_INSTALL "Install the library and the CMake package" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/library.cmake)

if(GAUSSIB_INSTALL)
  include(cmake/install.cmake)
endif()

if(GAUSSIB_PYTHON)
  add_subdirectory(cpp/bindings)
endif()

if(GAUSSIB_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
