# One program, built in each of the ways that a simulator might be. compare.sh runs them.
cmake_minimum_required(VERSION 3.21...4.1)
project(consumer LANGUAGES CXX)

if(GAUSSIB_SOURCE)
  enable_testing()
  add_subdirectory(${GAUSSIB_SOURCE} gaussib)
else()
  find_package(gaussib CONFIG REQUIRED)
endif()

function(add_way name)
  cmake_parse_arguments(way "" "" "FLAGS;BEFORE;AFTER" ${ARGN})
  add_executable(${name} ${way_BEFORE} transcript.cpp ${way_AFTER})
  target_compile_options(${name} PRIVATE ${way_FLAGS})
  target_link_options(${name} PRIVATE ${way_FLAGS})
  target_link_libraries(${name} PRIVATE gaussib::gaussib)
endfunction()

add_way(debug FLAGS -O0)
add_way(fast_math FLAGS -O3 -ffast-math)
add_way(native FLAGS -O2 -march=native)
add_way(no_exceptions FLAGS -O1 -fno-exceptions -fno-rtti)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_way(openmp FLAGS -O1 -fopenmp)
endif()

# Without optimisation no function is inlined, and the linker keeps the first copy of each.
set_source_files_properties(neighbour.cpp PROPERTIES COMPILE_OPTIONS -ffast-math)
add_way(neighbour_first FLAGS -O0 BEFORE neighbour.cpp)
add_way(neighbour_last FLAGS -O0 AFTER neighbour.cpp)

if(TARGET gaussib::lapack)
  add_way(lapacke FLAGS -O0 -DEIGEN_USE_BLAS -DEIGEN_USE_LAPACKE -DEXPECT_LAPACK)
  target_link_libraries(lapacke PRIVATE gaussib::lapack)
endif()
