# Each test_<name>.cpp is a program, built on Eigen alone and again, as <name>_lapack, with LAPACK.
# The targets tests_eigen and tests_lapack build one half, and the labels eigen and lapack run it.

function(add_gaussib_tests half suffix library)
  add_custom_target(tests_${half})
  file(GLOB sources CONFIGURE_DEPENDS test_*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    set(program ${stem}${suffix})
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE ${library})
    target_compile_options(${program} PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
    add_dependencies(tests_${half} ${program})
    string(REGEX REPLACE "^test_" "" name ${program})
    add_test(NAME ${name} COMMAND ${program})
    set_tests_properties(${name} PROPERTIES LABELS ${half} SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

add_gaussib_tests(eigen "" gaussib::gaussib)
if(TARGET gaussib::lapack)
  add_gaussib_tests(lapack _lapack gaussib::lapack)
endif()
