// The small solver on the numbers of one FixedProblem.

/// N and M are the sizes, or 0 to take them from the arguments.
template <int N, int M>
GAUSSIB_KEEP_SCALAR bool solve_fixed(int size_x, int size_y, bool were_floats, double* numbers) {
  const int n = N > 0 ? N : size_x;
  const int m = M > 0 ? M : size_y;
  if (n < 1 || m < 1) __builtin_unreachable();
  const SmallTolerances tolerances = were_floats ? SmallTolerances(max(n, m), kFloatEpsilon)
                                                 : SmallTolerances(max(n, m), kEpsilon);
  const detail::FixedPlaces at(n, m);
  const double* matrices[] = {numbers, numbers + at.cov_y, numbers + at.cov_yx};
  const ModeArrays out{numbers + at.correlations, numbers + at.eigenvalues, numbers + at.vectors};
  double work[small_solver_work(N > 0 ? N : kMaxFixedSize, M > 0 ? M : kMaxFixedSize)];
  SmallOutcome outcome{};
  solve_small<double>(n, m, matrices, matrices + 1, matrices + 2, tolerances, 1, out, &outcome,
                      work);
  return outcome == SmallOutcome::solved;
}
