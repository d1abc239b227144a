#include "exec/bundles.h"

#include <mutex>

#include "data/absorb.h"
#include "data/hashing.h"

namespace spl {
namespace {

template <class T>
Batch carrying(Ref<T> object) {
  return {Column::constant(Value(std::move(object)), 1)};
}

class Bundler {
 public:
  explicit Bundler(BundleSize size) : size_(size) {}

  void add(Bundle& piece, const Flow& flow) {
    const std::vector<Column>& columns = piece.pieces[0];
    const size_t row_bytes = piece.bytes / piece.rows + 1;
    const size_t most_bytes = row_bytes > 1024 ? std::min(size_.bytes, size_.wide_bytes) : size_.bytes;
    for (size_t begin = 0; begin < piece.rows;) {
      const size_t room = std::min(size_.rows - open_->rows,
                                   (most_bytes - std::min(open_->bytes, most_bytes)) / row_bytes + 1);
      size_t count = std::min(room, piece.rows - begin);
      // A bundle that is exactly full waits, as the next row may have the same key.
      const bool is_full = begin + count < piece.rows;
      if (is_full && size_.keeps_first_column_whole) count = whole_keys(columns[0].slice(begin, count + 1));
      if (count > 0) {
        std::vector<Column>& part = open_->pieces.emplace_back();
        for (const Column& column : columns) part.push_back(column.slice(begin, count));
      }
      open_->rows += count;
      open_->bytes += count * row_bytes;
      begin += count;
      if (is_full || open_->bytes > most_bytes) flush(flow);
    }
  }

  void flush(const Flow& flow) {
    if (open_->rows == 0) return;
    open_->number = count_++;
    flow.emit(carrying(std::exchange(open_, make<Bundle>())));
  }

 private:
  // The rows before the last change of key, or all but the last if there is none.
  static size_t whole_keys(const Column& keys) {
    const Mask starts = run_starts({&keys, 1}, keys.size());
    size_t count = keys.size() - 1;
    while (count > 0 && starts[count] == 0) --count;
    return count > 0 ? count : keys.size() - 1;
  }

  BundleSize size_;
  Ref<Bundle> open_ = make<Bundle>();
  uint64_t count_ = 0;
};

// One column of the pieces, if they are all coded by the same small dictionary.
std::optional<Column> joined_codes(const std::vector<std::vector<Column>>& pieces, size_t k, size_t rows) {
  const Column& first = pieces[0][k];
  const auto is_alike = [&](const std::vector<Column>& piece) {
    return piece[k].form() == Column::Form::Coded && &piece[k].dictionary() == &first.dictionary();
  };
  if (!std::ranges::all_of(pieces, is_alike) || first.dictionary().values.size() > rows / 8)
    return std::nullopt;
  Column codes;
  for (const std::vector<Column>& piece : pieces) {
    codes.append(Column::of(Type::Int, piece[k].array<uint32_t>(), piece[k].size(), piece[k].nulls()));
    codes.reserve(rows);
  }
  return Column::coded(codes.array<uint32_t>(), rows, codes.nulls(), Ref(&first.dictionary()));
}

struct EncodedGroup final : Object {
  [[nodiscard]] std::string describe() const override { return "group of rows"; }
  std::unique_ptr<Sink::Encoded> encoded;
};

}  // namespace

std::vector<Column> Bundle::take_joined(bool keeps_codes) {
  std::vector<Column> columns(pieces[0].size());
  for (size_t k = 0; k < columns.size(); ++k) {
    if (std::optional<Column> coded = keeps_codes ? joined_codes(pieces, k, rows) : std::nullopt) {
      columns[k] = std::move(*coded);
      continue;
    }
    for (std::vector<Column>& piece : pieces) {
      absorb(columns[k], std::exchange(piece[k], {}));
      columns[k].reserve(rows);
    }
  }
  pieces.clear();
  return columns;
}

Batch as_piece(std::vector<Column> columns) {
  Ref<Bundle> bundle = make<Bundle>();
  bundle->rows = columns[0].size();
  for (const Column& column : columns) bundle->bytes += deep_bytes(column);
  bundle->pieces.push_back(std::move(columns));
  return bundle->rows > 0 ? carrying(std::move(bundle)) : Batch();
}

Bundle& bundle_in(const Batch& batch) { return *batch.members.constant_value().as_object<Bundle>(); }

Ref<Step> bundling_step(BundleSize size) {
  const auto bundler = std::make_shared<Bundler>(size);
  return plain_step(
      Concurrency::Ordered, {},
      [bundler](const Batch& batch, const Flow& flow) { bundler->add(bundle_in(batch), flow); },
      [bundler](const Flow& flow) { bundler->flush(flow); });
}

Consumer sink_consumer(std::function<std::unique_ptr<Sink>()> open, size_t group_rows,
                       bool keeps_first_column_whole) {
  struct Target {
    Sink& get() {
      const std::lock_guard lock(mutex);
      if (!sink) sink = open();
      return *sink;
    }
    std::function<std::unique_ptr<Sink>()> open;
    std::mutex mutex;
    std::unique_ptr<Sink> sink;
  };
  const auto target = std::make_shared<Target>();
  target->open = std::move(open);
  const auto encode = [target](const Batch& batch, const Flow& flow) {
    Ref<EncodedGroup> group = make<EncodedGroup>();
    group->encoded = target->get().encode(bundle_in(batch).take_joined(true));
    flow.emit(carrying(std::move(group)));
  };
  const auto write = [target](const Batch& batch, const Flow& /*flow*/) {
    target->get().write(*batch.members.constant_value().as_object<EncodedGroup>()->encoded);
  };
  const size_t most_bytes = std::min(memory::limit() / 16, size_t{64} << 20);
  // A reader holds a whole block, perhaps under a smaller limit than the writer's.
  constexpr size_t kWideGroupBytes = size_t{4} << 20;
  return {{bundling_step({group_rows, most_bytes, keeps_first_column_whole, kWideGroupBytes}),
           plain_step(Concurrency::Parallel, {}, encode), plain_step(Concurrency::Ordered, {}, write)},
          [target] {
            target->get().finish();
            target->sink = nullptr;
            return Value();
          }};
}

}  // namespace spl
