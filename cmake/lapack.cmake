# gaussib::lapack exists wherever a LAPACK was found. It is made on the user's machine rather than
# exported, since an installed package cannot know which LAPACK that has.

if(TARGET LAPACK::LAPACK AND NOT TARGET gaussib::lapack)
  add_library(gaussib::lapack INTERFACE IMPORTED ${gaussib_lapack_scope})
  target_compile_definitions(gaussib::lapack INTERFACE GAUSSIB_LAPACK_LINKED)
  target_link_libraries(gaussib::lapack INTERFACE gaussib::gaussib LAPACK::LAPACK)
endif()
