cmake_minimum_required(VERSION 3.21...4.1)
project(gaussib_bench LANGUAGES CXX)

add_subdirectory(../.. gaussib)
add_executable(fixed_solve fixed_solve.cpp)
target_link_libraries(fixed_solve PRIVATE gaussib::gaussib)
