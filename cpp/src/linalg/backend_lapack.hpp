// The operations of backend.hpp, on BLAS and LAPACK.
#pragma once

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "runtime/errors.hpp"

namespace gaussib::linalg {
namespace detail {

/// A size as Fortran takes it: 32 bits, by address. It lives until the end of the call.
class Int {
 public:
  explicit Int(Index value) : value_(static_cast<int>(value)) {
    if (value > std::numeric_limits<int>::max()) {
      refuse("a size of ", value, " is beyond LAPACK's 32-bit sizes");
    }
  }
  operator const int*() const { return &value_; }

 private:
  int value_;
};

template <class AnyView>
Int stride(const AnyView& a) {
  return Int(std::max({a.outerStride(), a.rows(), Index{1}}));
}

inline const char* flag(Op op) { return op == Op::plain ? "N" : "T"; }

inline void require_success(int info, const char* routine) {
  if (info != 0) {
    throw std::runtime_error(std::string(routine) + " failed with info " + std::to_string(info));
  }
}

inline void call_triangular(lapack::Triangular* routine, Side side, const ConstView& lower, Op op,
                            View& b) {
  const double one = 1;
  if (b.size() == 0) return;
  routine(side == Side::left ? "L" : "R", "L", flag(op), "N", Int(b.rows()), Int(b.cols()), &one,
          lower.data(), stride(lower), b.data(), stride(b));
}

}  // namespace detail

inline void multiply_large(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                           double scale, double keep) {
  using namespace detail;
  lapack::routines.dgemm(flag(op_a), flag(op_b), Int(out.rows()), Int(out.cols()),
                         Int(op_a == Op::plain ? a.cols() : a.rows()), &scale, a.data(), stride(a),
                         b.data(), stride(b), &keep, out.data(), stride(out));
}

inline void multiply_symmetric(const ConstView& s, const ConstView& b, View out) {
  using namespace detail;
  const double one = 1;
  const double zero = 0;
  lapack::routines.dsymm("L", "L", Int(out.rows()), Int(out.cols()), &one, s.data(), stride(s),
                         b.data(), stride(b), &zero, out.data(), stride(out));
}

inline void gram_large(const ConstView& a, Op op, View out, double scale, double keep) {
  using namespace detail;
  lapack::routines.dsyrk("L", flag(op), Int(out.rows()), Int(op == Op::plain ? a.cols() : a.rows()),
                         &scale, a.data(), stride(a), &keep, out.data(), stride(out));
}

inline void subtract_symmetrised(const ConstView& a, const ConstView& b, View out) {
  using namespace detail;
  const double one = 1;
  const double minus_one = -1;
  lapack::routines.dsyr2k("L", "N", Int(out.rows()), Int(a.cols()), &minus_one, a.data(), stride(a),
                          b.data(), stride(b), &one, out.data(), stride(out));
}

inline void solve_triangular_leaf(Side side, const ConstView& lower, Op op, View b) {
  detail::call_triangular(lapack::routines.dtrsm, side, lower, op, b);
}

inline void multiply_triangular(const ConstView& lower, Op op, View b) {
  detail::call_triangular(lapack::routines.dtrmm, Side::left, lower, op, b);
}

inline bool cholesky_large(View a) {
  using namespace detail;
  int info = 0;
  lapack::routines.dpotrf("L", Int(a.rows()), a.data(), stride(a), &info);
  return info == 0;
}

inline void factor_qr(View a, VectorView tau) {
  using namespace detail;
  if (tau.size() == 0) return;
  const Index block = std::min<Index>(tau.size(), 64);
  Matrix triangles(block, tau.size());  // One per block, with its taus on the diagonal.
  Vector work(block * a.cols());
  int info = 0;
  lapack::routines.dgeqrt(Int(a.rows()), Int(a.cols()), Int(block), a.data(), stride(a),
                          triangles.data(), Int(block), work.data(), &info);
  require_success(info, "dgeqrt");
  for (Index j = 0; j < tau.size(); ++j) tau[j] = triangles(j % block, j);
}

inline void all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out) {
  using namespace detail;
  const Index n = diagonal.size();
  const Int work_size(1 + 4 * n + n * n);
  Vector work(*work_size);
  Eigen::VectorXi integers(3 + 5 * n);
  int info = 0;
  lapack::routines.dstedc("I", Int(n), diagonal.data(), subdiagonal.data(), out.data(), stride(out),
                          work.data(), work_size, integers.data(), Int(integers.size()), &info);
  require_success(info, "dstedc");
}

}  // namespace gaussib::linalg
