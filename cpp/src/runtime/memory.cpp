#include "runtime/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/cgroup.hpp"

namespace gaussib {

double memory_limit() {
  static const double of_cgroup = cgroup_limits().bytes;
  rlimit cap{};
  getrlimit(RLIMIT_AS, &cap);
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min({physical, static_cast<double>(cap.rlim_cur), of_cgroup});
}

void ask_for_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

void require_memory(double doubles, const char* job, const char* remedy) {
  constexpr double kAlwaysFits = 1e7;
  if (doubles < kAlwaysFits) return;
  const double bytes = 8 * doubles;
  const double limit = memory_limit();
  if (bytes <= limit) return;
  refuse(job, " would need ", std::ceil(bytes / 1e8) / 10, " GB (", bytes, " bytes), but only ",
         std::floor(limit / 1e8) / 10, " GB of memory is available; ", remedy);
}

}  // namespace gaussib
