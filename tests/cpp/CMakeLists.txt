# Each test_<name>.cpp is a program, built on Eigen alone and again, as <name>_lapack, with LAPACK.

function(add_gaussib_test name source library)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE ${library})
  target_compile_options(test_${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS test_*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  string(REGEX REPLACE "^test_" "" name ${stem})
  add_gaussib_test(${name} ${source} gaussib::gaussib)
  if(TARGET gaussib::lapack)
    add_gaussib_test(${name}_lapack ${source} gaussib::lapack)
  endif()
endforeach()
