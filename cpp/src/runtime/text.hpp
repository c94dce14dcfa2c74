// The text in which a filter travels between programs: a line that names the format, a line of
// sizes, and matrices row by row, to the last bit.
#pragma once

#include <initializer_list>
#include <iosfwd>
#include <sstream>
#include <string>

#include "runtime/matrix.hpp"

namespace gaussib {

std::string write_text(const char* format, std::initializer_list<Index> sizes,
                       std::initializer_list<StridedMap> matrices);

/// Reads the parts in the same order, and refuses text that is damaged.
class TextReader {
 public:
  /// Takes in the whole stream. `what` is the kind of thing, for messages.
  TextReader(std::istream& stream, const char* format, const char* what);

  Index size(Index least);
  Matrix matrix(Index rows, Index cols);

  /// Call it last.
  void require_end();

 private:
  std::stringstream text_;
  const char* format_;
  const char* what_;
  Index length_;
};

}  // namespace gaussib
