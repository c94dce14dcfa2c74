find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3.0.2 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE gaussib::gaussib)
target_compile_options(_core PRIVATE -Wall -Wextra -fno-math-errno)
set_source_files_properties(runtime.cpp PROPERTIES COMPILE_DEFINITIONS
  "GAUSSIB_VERSION=\"${PROJECT_VERSION}\";GAUSSIB_EIGEN_VERSION=\"${Eigen3_VERSION}\";GAUSSIB_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
install(TARGETS _core LIBRARY DESTINATION gaussib)
