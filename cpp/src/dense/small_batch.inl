// The small solver over a range of a batch.

/// Solves problems [begin, end) of a batch. N and M are the sizes, or 0 to take them from `job`.
template <class T, Index N, Index M>
void solve_small_range(const SmallJob& job, Index begin, Index end, const ModeArrays& out,
                       SmallOutcome* outcomes, double* shared_work) {
  constexpr Index kLanes = kLanesOf<T>;
  const Index n = N > 0 ? N : job.size_x;
  const Index m = M > 0 ? M : job.size_y;
  for (Index first = begin; first < end; first += kLanes) {
    const double* matrices[3][kLanes];
    for (Index c = 0; c < kLanes; ++c) {
      const Index problem = min(first + c, end - 1);
      matrices[0][c] = job.cov_x.data(problem);
      matrices[1][c] = job.cov_y.data(problem);
      matrices[2][c] = job.cov_yx.data(problem);
    }
    T own_work[small_solver_work(N, M) + 1];
    T* work = N > 0 ? own_work : reinterpret_cast<T*>(shared_work);
    solve_small<T>(n, m, matrices[0], matrices[1], matrices[2], job.tolerances,
                   min(kLanes, end - first), out.from(first - begin, n, min(n, m)),
                   outcomes + first - begin, work);
  }
}

/// The same with one problem per lane, unrolled for the smallest sizes.
inline void solve_small_batch(const SmallJob& job, Index begin, Index end, const ModeArrays& out,
                              SmallOutcome* outcomes, double* work) {
  auto* solve = solve_small_range<Lanes, 0, 0>;
  if (job.size_x == 1 && job.size_y == 1) solve = solve_small_range<Lanes, 1, 1>;
  if (job.size_x == 1 && job.size_y == 2) solve = solve_small_range<Lanes, 1, 2>;
  if (job.size_x == 2 && job.size_y == 1) solve = solve_small_range<Lanes, 2, 1>;
  if (job.size_x == 2 && job.size_y == 2) solve = solve_small_range<Lanes, 2, 2>;
  if (job.size_x == 3 && job.size_y == 3) solve = solve_small_range<Lanes, 3, 3>;
  solve(job, begin, end, out, outcomes, work);
}
