#include "runtime/text.hpp"

#include <locale>

#include "runtime/errors.hpp"

namespace gaussib {

std::string write_text(const char* format, std::initializer_list<Index> sizes,
                       std::initializer_list<StridedMap> matrices) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(17);
  text << format << '\n';
  for (const Index& size : sizes) text << size << (&size + 1 == sizes.end() ? '\n' : ' ');
  for (const StridedMap& matrix : matrices) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      for (Index j = 0; j < matrix.cols(); ++j) {
        text << matrix(i, j) << (j + 1 == matrix.cols() ? '\n' : ' ');
      }
    }
  }
  return text.str();
}

TextReader::TextReader(std::istream& stream, const char* format, const char* what)
    : format_(format), what_(what) {
  text_.imbue(std::locale::classic());
  text_ << stream.rdbuf();
  length_ = text_.tellp();
  std::string first;
  text_ >> first;
  if (first.rfind("\xEF\xBB\xBF", 0) == 0) first.erase(0, 3);  // Some editors add this mark.
  if (first != format) {
    refuse("the ", what, "'s text must start with ", format, "; found \"", first.substr(0, 40),
           '"');
  }
}

Index TextReader::size(Index least) {
  Index size = -1;
  if (!(text_ >> size) || size < least) {
    refuse("the ", what_, "'s text must start with ", format_, " and its sizes");
  }
  if (size > length_) refuse("the ", what_, "'s text is cut short");
  return size;
}

Matrix TextReader::matrix(Index rows, Index cols) {
  const bool fits = rows <= length_ / std::max<Index>(cols, 1);
  Matrix transposed(fits ? cols : 0, fits ? rows : 0);
  for (Index i = 0; i < transposed.size(); ++i) text_ >> transposed(i);
  if (!fits || !text_) refuse("the ", what_, "'s text is cut short, or holds more than numbers");
  return transposed.transpose();
}

void TextReader::require_end() {
  // Without its last line end, the last number may have lost digits.
  std::string more;
  if (text_.eof() || text_ >> more) refuse("the ", what_, "'s text is cut short, or runs on");
}

}  // namespace gaussib
