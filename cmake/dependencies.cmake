# Finds what the core needs, for this build and for users of the installed package alike.
# Sets gaussib_missing to a message if something is not there.

set(gaussib_missing "")
if(NOT TARGET Eigen3::Eigen)
  # The suffix finds the cmeel-eigen wheel under a site-packages folder: one in CMAKE_PREFIX_PATH
  # or, failing all else, the one that holds gaussib's own wheel.
  find_package(Eigen3 CONFIG QUIET
    PATHS ${gaussib_site_packages} PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
  if(NOT Eigen3_FOUND)
    string(CONCAT gaussib_missing "gaussib needs Eigen 3.4 or newer. Install it (apt install "
      "libeigen3-dev, or pip install 'gaussib[cpp]' beside the wheel), or set Eigen3_DIR.")
  elseif(Eigen3_VERSION VERSION_LESS 3.4)
    set(gaussib_missing "gaussib needs Eigen 3.4 or newer; found ${Eigen3_VERSION} in ${Eigen3_DIR}")
  endif()
endif()
if(NOT GAUSSIB_PYTHON AND NOT TARGET LAPACK::LAPACK)
  find_package(LAPACK QUIET)
endif()
