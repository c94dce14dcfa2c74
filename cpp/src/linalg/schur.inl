// One step of the generalized Schur algorithm on rows of a generator.

/// Applies a reflection within each half of the columns, then the hyperbolic rotation between the
/// halves' first columns in its stable, mixed form. The rows are padded to whole Lanes.
/// P is the number of columns in a half, or 0 to take it from `step`.
template <Index P>
void turn_generator(const linalg::SchurStep& step, double* lead, double* rest, Index stride,
                    Index rows) {
  const Index p = P > 0 ? P : step.half;
  double own_weights[2 * P + 1];
  for (Index j = 0; j < 2 * P; ++j) own_weights[j] = step.weights[j];
  const double* v = P > 0 ? own_weights : step.weights;  // each half's tau, then its reflector
  const double sine = step.sine;
  const double cosine = step.cosine;
  const double secant = 1 / cosine;
  for (Index i = 0; i < rows; i += kWidth) {
    double* row = rest + i;
    Lanes first[2] = {load(lead + i), load(row + p * stride)};
    for (Index side = 0; p > 1 && side < 2; ++side) {
      const Index base = side * p;
      Lanes along = first[side];
      for (Index j = base + 1; j < base + p; ++j) along += v[j] * load(row + j * stride);
      along *= v[base];
      first[side] -= along;
      for (Index j = base + 1; j < base + p; ++j) {
        store(row + j * stride, load(row + j * stride) - v[j] * along);
      }
    }
    const Lanes turned = (first[0] - sine * first[1]) * secant;
    store(lead + i, turned);
    store(row + p * stride, cosine * first[1] - sine * turned);
  }
}

inline void turn_any_generator(const linalg::SchurStep& step, double* lead, double* rest,
                               Index stride, Index rows) {
  auto* turn = turn_generator<0>;
  if (step.half == 1) turn = turn_generator<1>;
  if (step.half == 2) turn = turn_generator<2>;
  if (step.half == 4) turn = turn_generator<4>;
  turn(step, lead, rest, stride, rows);
}
