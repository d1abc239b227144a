// Rows are sorted by a 64-bit digest of their leading keys, with a radix sort. Only ties look further.
// Many rows are first dealt into buckets by their top bits, and the workers sort those inside their caches.
#include <algorithm>
#include <mutex>

#include "base/workers.h"
#include "data/order.h"
#include "data/sort_order.h"
#include "data/text_loops.h"
#include "kernels/bounds.h"
#include "kernels/dispatch.h"
#include "kernels/radix_sort.h"

namespace spl {
namespace {

constexpr size_t kFewRows = 24;
constexpr size_t kPieceRows = 2048;  // Digests are made for this many rows at a time.
constexpr size_t kTaskRows = size_t{1} << 17;
constexpr size_t kTextStep = 7;
// These two bound the recursion among a few rows.
constexpr size_t kDeepestText = 12 * kTextStep;
constexpr size_t kDeepestKey = 8;
constexpr int kBucketBits = 10;
constexpr int kSampledBits = 18;
// The top bits of a key that does not fit whole are worth packing if there is this much room.
constexpr int kLeastPartialBits = 16;

using Rows = std::span<uint32_t>;
using Items = std::span<kernels::SortItem>;

// Seven bytes from `offset` on, then how many there are: 8 if more follow.
[[gnu::always_inline]] inline int64_t text_digest(const TextView& text, size_t offset) {
  const size_t begin = std::min<size_t>(offset, text.size);
  const size_t rest = text.size - begin;
  const uint64_t bytes =
      word_at(text.view().data() + begin) & ~(~uint64_t{0} << 8 * std::min(rest, kTextStep));
  return static_cast<int64_t>(__builtin_bswap64(bytes) | std::min(rest, kTextStep + 1)) ^ INT64_MIN;
}

bool has_digests(Type type) {
  return is_integer_backed(type) || type == Type::Double || type == Type::String;
}

// Integers that order as some rows of a key do.
struct Digests {
  Digests(const Column& key, Rows rows, size_t text_offset) : values(rows.size()) {
    const size_t size = rows.size();
    const bool are_adjacent = rows.back() - rows.front() == size - 1 && std::ranges::is_sorted(rows);
    const Column piece =
        (are_adjacent ? key.slice(rows.front(), size) : key.gather(rows.data(), size)).flattened();
    nulls = piece.nulls();
    int64_t* out = values.data();
    if (piece.type() == Type::String) {
      const auto* texts = piece.data<TextView>();
      visit_prefetching(texts, size, [=](size_t i) { out[i] = text_digest(texts[i], text_offset); });
    } else if (piece.type() == Type::Double) {
      kernels::vectorized([=, in = piece.data<double>()] {
        for (size_t i = 0; i < size; ++i) out[i] = ordered_bits(in[i]);
      });
    } else {
      with_integer_element(piece.type(), [&]<class T>() { std::copy_n(piece.data<T>(), size, out); });
    }
  }

  Array<int64_t> values;
  Mask nulls;
};

// What the digests of some rows are like.
struct Survey {
  void add(const Digests& digests, size_t size, bool is_text) {
    Mask present;
    if (digests.nulls) {
      present = Mask(size);
      std::transform(digests.nulls.data(), digests.nulls.data() + size, present.data(), std::logical_not());
    }
    const int64_t* values = digests.values.data();
    add({kernels::bounds_of(values, size, present.data()),
         present && std::memchr(present.data(), 0, size) != nullptr,
         is_text && std::any_of(values, values + size, [](int64_t digest) { return (digest & 0xFF) > 7; })});
  }
  void add(const Survey& other) {
    bounds = {std::min(bounds.min, other.bounds.min), std::max(bounds.max, other.bounds.max)};
    has_nulls |= other.has_nulls;
    text_goes_on |= other.text_goes_on;
  }

  kernels::Bounds bounds{INT64_MAX, INT64_MIN};
  bool has_nulls = false;
  bool text_goes_on = false;
};

// How much of the keys is known to be equal.
struct Level {
  size_t key = 0;
  size_t text_offset = 0;
};

// How the keys from some level on are packed into 64 bits.
struct Packing {
  struct Part {
    Level level;
    Survey survey;
    int width;
    int dropped_bits;
  };

  Vector<Part> parts;
  int bits = 0;
  Level rest;  // Where rows with equal digests may still differ.
};

struct Tie {
  Rows rows;
  Level level;
};

class Sorter {
 public:
  Sorter(std::span<const SortKey> keys, const CancelToken& cancel, Workers* workers)
      : keys_(keys), cancel_(cancel), workers_(workers) {}

  void sort(Rows rows) {
    if (keys_.empty()) return;
    add(rows, {});
    finish();
  }

 private:
  void add(Rows rows, Level level) {
    if (rows.size() > kFewRows) return pending_.push_back({rows, level});
    sort_few(rows, level);
  }

  // With no survey and no packing: one key's digests at a time.
  void sort_few(Rows rows, Level level) {
    const SortKey& key = keys_[level.key];
    const Column& values = key.values;
    const auto is_null = [&](uint32_t row) { return values.nulls()[row] != 0; };
    const bool is_text = values.type() == Type::String;
    if (!values.is_flat() || !(is_text || is_integer_backed(values.type())) ||
        (values.nulls() && std::ranges::any_of(rows, is_null)) || level.text_offset > kDeepestText) {
      return insert_by_comparing(rows, level.key);
    }
    std::array<std::pair<int64_t, uint32_t>, kFewRows> items;
    const int64_t flip = key.descending ? -1 : 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const int64_t digest = is_text ? text_digest(values.data<TextView>()[rows[i]], level.text_offset)
                                     : with_integer_element(values.type(), [&]<class T>() {
                                         return int64_t{values.data<T>()[rows[i]]};
                                       });
      items[i] = {digest ^ flip, rows[i]};
    }
    for (size_t i = 1; i < rows.size(); ++i) {
      for (size_t j = i; j > 0 && items[j].first < items[j - 1].first; --j) std::swap(items[j], items[j - 1]);
    }
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = items[i].second;
    for (size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
      while (end < rows.size() && items[end].first == items[begin].first) ++end;
      const bool goes_on = is_text && static_cast<size_t>((items[begin].first ^ flip) & 0xFF) > kTextStep;
      const Level next = goes_on ? Level{level.key, level.text_offset + kTextStep} : Level{level.key + 1};
      if (end - begin < 2 || next.key == keys_.size()) continue;
      const Rows tied = rows.subspan(begin, end - begin);
      next.key < kDeepestKey ? sort_few(tied, next) : insert_by_comparing(tied, next.key);
    }
  }

  void insert_by_comparing(Rows rows, size_t first_key) const {
    const std::span<const SortKey> keys = keys_.subspan(first_key);
    for (size_t i = 1; i < rows.size(); ++i) {
      for (size_t j = i; j > 0 && compare_rows(keys, rows[j], keys, rows[j - 1]) < 0; --j)
        std::swap(rows[j], rows[j - 1]);
    }
  }

  void finish() {
    while (!pending_.empty()) {
      const auto [rows, level] = pending_.back();
      pending_.pop_back();
      cancel_.check();
      const Packing packing = plan(rows, level);
      if (packing.bits == 0) {
        sort_by_comparing(rows, packing.rest.key);
      } else if (rows.size() > kTaskRows) {
        sort_in_buckets(rows, level, packing);
      } else {
        Vector<kernels::SortItem> items(rows.size());
        each_packed(rows, packing,
                    [next = items.data()](uint64_t key, uint32_t row) mutable { *next++ = {key, row}; });
        sort_items(items, packing.bits, rows, packing.rest);
      }
    }
  }

  void for_each(size_t count, const std::function<void(size_t)>& task) const {
    const auto checked = [&](size_t index, size_t /*worker*/) {
      cancel_.check();
      task(index);
    };
    if (workers_ != nullptr && count > 1) return workers_->for_each(count, checked);
    for (size_t index = 0; index < count; ++index) checked(index, 0);
  }

  static size_t part_count(Rows rows, size_t size) { return (rows.size() + size - 1) / size; }
  static Rows part_of(Rows rows, size_t index, size_t size) {
    return rows.subspan(index * size, std::min(size, rows.size() - index * size));
  }

  [[nodiscard]] Survey survey(Rows rows, Level level) const {
    const Column& key = keys_[level.key].values;
    Vector<Survey> surveys(part_count(rows, kTaskRows));
    for_each(surveys.size(), [&](size_t task) {
      const Rows own = part_of(rows, task, kTaskRows);
      for (size_t index = 0; index < part_count(own, kPieceRows); ++index) {
        const Rows piece = part_of(own, index, kPieceRows);
        surveys[task].add(Digests(key, piece, level.text_offset), piece.size(), key.type() == Type::String);
      }
    });
    for (const Survey& other : std::span(surveys).subspan(1)) surveys[0].add(other);
    return surveys[0];
  }

  [[nodiscard]] Packing plan(Rows rows, Level level) const {
    Packing packing;
    while (level.key < keys_.size() && 64 - packing.bits >= kLeastPartialBits) {
      cancel_.check();
      const Column& key = keys_[level.key].values;
      if (!key.is_constant() && !has_digests(key.type())) break;
      const Survey found = key.is_constant() ? Survey() : survey(rows, level);
      if (found.bounds.min > found.bounds.max) {
        level = {level.key + 1};
        continue;
      }
      packing.bits += found.has_nulls ? 1 : 0;
      const int needed = std::bit_width(found.bounds.spread());
      const int width = std::min(needed, 64 - packing.bits);
      packing.bits += width;
      if (found.has_nulls || width > 0) packing.parts.push_back({level, found, width, needed - width});
      if (width < needed) break;
      level = found.text_goes_on ? Level{level.key, level.text_offset + kTextStep} : Level{level.key + 1};
    }
    packing.rest = level;
    return packing;
  }

  void pack(Rows rows, const Packing::Part& part, uint64_t* packed) const {
    const SortKey& key = keys_[part.level.key];
    const Digests digests(key.values, rows, part.level.text_offset);
    const size_t size = rows.size();
    int64_t* values = digests.values.data();
    const kernels::Bounds bounds = part.survey.bounds;
    for (size_t i = 0; part.survey.has_nulls && i < size; ++i) {
      const bool is_null = digests.nulls[i] != 0;
      packed[i] = packed[i] << 1 | static_cast<uint64_t>(is_null == key.puts_nulls_last());
      if (is_null) values[i] = bounds.min;
    }
    if (part.width == 0) return;
    kernels::vectorized([=, width = part.width, dropped = part.dropped_bits, descending = key.descending] {
      for (size_t i = 0; i < size; ++i) {
        const uint64_t rank = static_cast<uint64_t>(values[i]) - static_cast<uint64_t>(bounds.min);
        packed[i] = packed[i] << (width - 1) << 1 | (descending ? bounds.spread() - rank : rank) >> dropped;
      }
    });
  }

  // Calls `take(digest, row)` for each row in turn. Making digests again costs less than memory to keep them.
  template <class Take>
  void each_packed(Rows rows, const Packing& packing, Take take) const {
    for (size_t index = 0; index < part_count(rows, kPieceRows); ++index) {
      const Rows piece = part_of(rows, index, kPieceRows);
      const Array<uint64_t> packed(piece.size(), 0);
      for (const Packing::Part& part : packing.parts) pack(piece, part, packed.data());
      for (size_t i = 0; i < piece.size(); ++i) take(packed[i], piece[i]);
    }
  }

  void sort_items(Items items, int bits, Rows rows, Level rest) {
    if (bits > 0) kernels::radix_sort(items, bits);
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = items[i].row;
    if (rest.key == keys_.size()) return;
    for (size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
      while (end < rows.size() && items[end].key == items[begin].key) ++end;
      for (size_t i = begin; i < std::min(end, begin + kFewRows); ++i)
        prefetch_tie(items, i, keys_[rest.key].values);
      if (end - begin > 1) add(rows.subspan(begin, end - begin), rest);
    }
  }

  // Asks for the next key of ties that lie ahead: for its elements first, and later for a text's bytes.
  [[gnu::always_inline]] static void prefetch_tie(Items items, size_t place, const Column& key) {
    const size_t near = place + kFewRows;
    const size_t far = near + kFewRows;
    if (far + 1 >= items.size() || !key.is_flat()) return;
    const auto tied_row = [&](size_t i) {
      const uint64_t gap = std::min(items[i].key ^ items[i - 1].key, items[i].key ^ items[i + 1].key);
      return gap == 0 ? items[i].row : 0;
    };
    __builtin_prefetch(key.data<std::byte>() + tied_row(far) * element_size(key.type()));
    if (key.type() == Type::String) prefetch_text(key.data<TextView>()[tied_row(near)]);
  }

  // The top bits of doubles and of text are far from even, so a sample says which of them share a bucket.
  // Those that would fill one have it to themselves: a bucket that is dealt again then has fewer bits.
  [[nodiscard]] Vector<uint16_t> plan_buckets(Rows rows, const Packing& packing, int shift) const {
    constexpr size_t kSampledPerBucket = 16;
    Vector<uint32_t> sample(kSampledPerBucket << kBucketBits);
    for (size_t i = 0; i < sample.size(); ++i) sample[i] = rows[i * rows.size() / sample.size()];
    Vector<uint16_t> buckets(size_t{1} << (packing.bits - shift), 0);
    each_packed(sample, packing, [&](uint64_t key, uint32_t /*row*/) { ++buckets[key >> shift]; });
    uint16_t bucket = 0;
    size_t filled = 0;
    for (uint16_t& entry : buckets) {
      if (filled + entry > kSampledPerBucket || entry >= kSampledPerBucket || filled >= kSampledPerBucket) {
        ++bucket;
        filled = 0;
      }
      filled += std::exchange(entry, bucket);
    }
    return buckets;
  }

  void sort_in_buckets(Rows rows, Level level, const Packing& packing) {
    const int shift = std::max(packing.bits - kSampledBits, 0);
    const Vector<uint16_t> bucket_of = plan_buckets(rows, packing, shift);
    const size_t buckets = bucket_of.back() + 1;
    const size_t tasks = part_count(rows, kTaskRows);
    // First how many rows each task has for each bucket, and then where it puts the next.
    Vector<uint32_t> places(tasks * buckets, 0);
    for_each(tasks, [&](size_t task) {
      each_packed(part_of(rows, task, kTaskRows), packing,
                  [shift, bucket = bucket_of.data(), counts = &places[task * buckets]](
                      uint64_t key, uint32_t /*row*/) { ++counts[bucket[key >> shift]]; });
    });
    Vector<uint32_t> starts(buckets + 1, 0);
    for (uint32_t bucket = 0, total = 0; bucket < buckets; starts[++bucket] = total) {
      for (size_t task = 0; task < tasks; ++task)
        total += std::exchange(places[task * buckets + bucket], total);
    }
    Vector<kernels::SortItem> items(rows.size());
    for_each(tasks, [&](size_t task) {
      each_packed(part_of(rows, task, kTaskRows), packing,
                  [shift, bucket = bucket_of.data(), out = items.data(), next = &places[task * buckets]](
                      uint64_t key, uint32_t row) { out[next[bucket[key >> shift]]++] = {key, row}; });
    });

    std::mutex mutex;
    for_each(buckets, [&](size_t bucket) {
      const Items own = Items(items).subspan(starts[bucket], starts[bucket + 1] - starts[bucket]);
      const Rows own_rows = rows.subspan(starts[bucket], own.size());
      if (own.size() <= std::max(kTaskRows, rows.size() / 8)) {
        Sorter alone(keys_, cancel_, nullptr);
        uint64_t differing = 0;
        for (const kernels::SortItem& item : own) differing |= item.key ^ own[0].key;
        alone.sort_items(own, static_cast<int>(std::bit_width(differing)), own_rows, packing.rest);
        return alone.finish();
      }
      // One worker would be left with much of the work, so all of them take this bucket later.
      for (size_t i = 0; i < own.size(); ++i) own_rows[i] = own[i].row;
      const std::lock_guard lock(mutex);
      pending_.push_back({own_rows, level});
    });
  }

  void sort_by_comparing(Rows rows, size_t first_key) const {
    const std::span<const SortKey> keys = keys_.subspan(first_key);
    if (keys.empty()) return;
    std::stable_sort(rows.begin(), rows.end(), [&](uint32_t a, uint32_t b) {
      cancel_.check();
      return compare_rows(keys, a, keys, b) < 0;
    });
  }

  std::span<const SortKey> keys_;
  const CancelToken& cancel_;
  Workers* workers_;
  Vector<Tie> pending_;  // Not recursion: texts may share a megabyte.
};

// The rank of each text in its dictionary, which orders as the text does in far fewer bits.
Column ranks_of_codes(const Column& coded, const CancelToken& cancel) {
  const Column& entries = coded.dictionary().values;
  const Array<uint32_t> order = sort_order(ascending({&entries, 1}), cancel);
  if (!order) return Column::of(Type::Int, coded.array<uint32_t>(), coded.size(), coded.nulls());
  const Array<uint32_t> ranks(entries.size());
  for (uint32_t rank = 0; rank < entries.size(); ++rank) ranks[order[rank]] = rank;
  return Column::of(Type::Int, ranks, entries.size())
      .gather(coded.data<uint32_t>(), coded.size(), coded.nulls());
}

}  // namespace

void sort_rows(std::span<const SortKey> keys, std::span<uint32_t> rows, const CancelToken& cancel,
               Workers* workers) {
  const auto is_worth_ranking = [&](const SortKey& key) {
    return key.values.is_scaled() ||
           (key.values.form() == Column::Form::Coded &&
            rows.size() > std::max(key.values.dictionary().values.size(), key.values.size() / 2));
  };
  if (std::ranges::none_of(keys, is_worth_ranking)) return Sorter(keys, cancel, workers).sort(rows);
  std::vector<SortKey> ranked(keys.begin(), keys.end());
  for (SortKey& key : ranked) {
    if (is_worth_ranking(key))
      key.values = key.values.is_scaled() ? key.values.unscaled() : ranks_of_codes(key.values, cancel);
  }
  Sorter(ranked, cancel, workers).sort(rows);
}

}  // namespace spl
