cmake_minimum_required(VERSION 3.21...4.1)
project(simulator LANGUAGES CXX)

set(GAUSSIB_SOURCE "" CACHE PATH "A checkout of gaussib, to use in place of an installed one")
if(GAUSSIB_SOURCE)
  add_subdirectory(${GAUSSIB_SOURCE} gaussib)
else()
  find_package(gaussib 0.1 CONFIG REQUIRED)
endif()

add_executable(simulator simulator.cpp)
target_link_libraries(simulator PRIVATE gaussib::gaussib)

option(SIMULATOR_LAPACK "Hand large matrices to LAPACK" OFF)
if(SIMULATOR_LAPACK)
  target_link_libraries(simulator PRIVATE gaussib::lapack)
endif()
