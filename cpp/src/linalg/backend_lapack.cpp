// The operations of backend.hpp, on BLAS and LAPACK.

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "linalg/backend_table.hpp"
#include "runtime/blas.hpp"

namespace gaussib::linalg::detail {

namespace {

/// The routines, which run on this thread alone until the end of the statement.
struct Blas : SerialBlas {
  const lapack::Routines* operator->() const { return &lapack::routines(); }
};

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

const char* flag(Op op) { return op == Op::plain ? "N" : "T"; }

void require_success(int info, const char* routine) {
  if (info != 0) {
    throw std::runtime_error(std::string(routine) + " failed with info " + std::to_string(info));
  }
}

void call_triangular(lapack::Triangular* routine, Side side, const ConstView& lower, Op op,
                     View& b) {
  const double one = 1;
  if (b.size() == 0) return;
  routine(side == Side::left ? "L" : "R", "L", flag(op), "N", Int(b.rows()), Int(b.cols()), &one,
          lower.data(), stride(lower), b.data(), stride(b));
}

void lapack_multiply(const ConstView& a, Op op_a, const ConstView& b, Op op_b, View out,
                     double scale, double keep) {
  Blas()->dgemm(flag(op_a), flag(op_b), Int(out.rows()), Int(out.cols()),
                Int(op_a == Op::plain ? a.cols() : a.rows()), &scale, a.data(), stride(a), b.data(),
                stride(b), &keep, out.data(), stride(out));
}

void lapack_multiply_symmetric(const ConstView& s, const ConstView& b, View out) {
  const double one = 1;
  const double zero = 0;
  Blas()->dsymm("L", "L", Int(out.rows()), Int(out.cols()), &one, s.data(), stride(s), b.data(),
                stride(b), &zero, out.data(), stride(out));
}

void lapack_gram(const ConstView& a, Op op, View out, double scale, double keep) {
  Blas()->dsyrk("L", flag(op), Int(out.rows()), Int(op == Op::plain ? a.cols() : a.rows()), &scale,
                a.data(), stride(a), &keep, out.data(), stride(out));
}

void lapack_subtract_symmetrised(const ConstView& a, const ConstView& b, View out) {
  const double one = 1;
  const double minus_one = -1;
  Blas()->dsyr2k("L", "N", Int(out.rows()), Int(a.cols()), &minus_one, a.data(), stride(a),
                 b.data(), stride(b), &one, out.data(), stride(out));
}

void lapack_solve_triangular(Side side, const ConstView& lower, Op op, View b) {
  call_triangular(Blas()->dtrsm, side, lower, op, b);
}

void lapack_multiply_triangular(const ConstView& lower, Op op, View b) {
  call_triangular(Blas()->dtrmm, Side::left, lower, op, b);
}

bool lapack_cholesky(View a) {
  int info = 0;
  Blas()->dpotrf("L", Int(a.rows()), a.data(), stride(a), &info);
  return info == 0;
}

void lapack_factor_qr(View a, VectorView tau) {
  if (tau.size() == 0) return;
  const Index block = std::min<Index>(tau.size(), 64);
  Matrix triangles(block, tau.size());  // One per block, with its taus on the diagonal.
  Vector work(block * a.cols());
  int info = 0;
  Blas()->dgeqrt(Int(a.rows()), Int(a.cols()), Int(block), a.data(), stride(a), triangles.data(),
                 Int(block), work.data(), &info);
  require_success(info, "dgeqrt");
  for (Index j = 0; j < tau.size(); ++j) tau[j] = triangles(j % block, j);
}

void lapack_all_tridiagonal_vectors(Vector diagonal, Vector subdiagonal, View out) {
  const Index n = diagonal.size();
  const Int work_size(1 + 4 * n + n * n);
  Vector work(*work_size);
  Eigen::VectorXi integers(3 + 5 * n);
  int info = 0;
  Blas()->dstedc("I", Int(n), diagonal.data(), subdiagonal.data(), out.data(), stride(out),
                 work.data(), work_size, integers.data(), Int(integers.size()), &info);
  require_success(info, "dstedc");
}

}  // namespace

const Backend kOnLapack = {128,
                           4096,
                           lapack_multiply,
                           lapack_multiply_symmetric,
                           lapack_gram,
                           lapack_subtract_symmetrised,
                           lapack_solve_triangular,
                           lapack_multiply_triangular,
                           lapack_cholesky,
                           lapack_factor_qr,
                           lapack_all_tridiagonal_vectors};

}  // namespace gaussib::linalg::detail
