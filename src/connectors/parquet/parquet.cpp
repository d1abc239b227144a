#include "connectors/parquet/parquet.h"

#include <numeric>

#include "base/installed.h"
#include "base/shared_library.h"
#include "connectors/arrow/arrow_columns.h"
#include "connectors/parquet/parquet_module.h"
#include "data/distinct_names.h"
#include "data/take_front.h"

namespace spl {
namespace {

const ParquetModule& parquet_module() {
  static const SharedLibrary kLibrary(installed_file("lib/libesplanade_parquet.so"),
                                      "Arrow with scripts/setup.sh build, and build again");
  return *SPL_SYMBOL(kLibrary, esplanade_parquet_module)(
      {memory::allocate, memory::release, memory::usable_size, kernels::snappy_size, kernels::unpack_snappy});
}

// Names the file in any failure of `work`.
template <class Work>
auto on_file(std::string_view verb, const std::string& path, Work work) {
  try {
    return work();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("cannot {} {}: {}", verb, path, error.cause), error.remedy);
  } catch (const std::exception& error) {
    fail("cannot {} {} as Parquet: {}", verb, path, error.what());
  }
}

class ParquetSource final : public Source {
 public:
  ParquetSource(Services& services, const std::string& path, ParquetReadOptions options)
      : services_(services), path_(path), options_(std::move(options)), warnings_(services, path) {
    const std::shared_ptr<File> file = services.files.open(path, FileSystem::Access::Read);
    input_ = on_file("read", path, [&] { return parquet_module().open(file); });
    schema_ = make<Schema>(distinct_names(input_->names()));
    begin_ = next_ = input_->groups() * options_.part / options_.parts;
    end_ = input_->groups() * (options_.part + 1) / options_.parts;
  }

  [[nodiscard]] Ref<Schema> schema() const override { return schema_; }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override {
    return std::make_unique<Rows>(*this, wanted);
  }

 private:
  class Rows final : public Reader {
   public:
    Rows(ParquetSource& source, const FieldSet& wanted) : source_(source) {
      for (size_t field = 0; field < source.schema_->size(); ++field) {
        if (wanted.contains(source.schema_->names()[field])) fields_.push_back(field);
      }
    }

    bool claim() override {
      return on_file("read", source_.path_, [&] {
        const std::optional<size_t> group = source_.next_group();
        group_ = group.value_or(0);
        unread_ = group ? source_.input_->rows(*group) : 0;
        batches_ = nullptr;
        decoded_ = {};
        return group.has_value();
      });
    }

    bool next(Batch& batch) override {
      Services& services = source_.services_;
      services.cancel.check();
      if (decoded_.size() == 0 && unread_ > 0) on_file("read", source_.path_, [&] { decode(); });
      const size_t count = std::min(decoded_.size(), services.batch_rows);
      if (count == 0) return false;
      const Ref<Store> store = make<Store>(source_.schema_, count, Store::Life::Passing);
      const Column rows = take_front(decoded_, count);
      for (size_t i = 0; i < fields_.size(); ++i) store->column(fields_[i]) = field_of(rows, i);
      services.counters.rows_read += count;
      batch = {Column::records(store, 0, count)};
      return true;
    }

   private:
    void decode() {
      if (fields_.empty()) {
        decoded_ = Column::constant({}, std::min<uint64_t>(unread_, kMostRowsInMemory));
      } else {
        if (!batches_) batches_ = source_.input_->read(group_, fields_);
        const auto rows = std::make_shared<ArrowData>();
        if (batches_->next(*rows))
          decoded_ = from_arrow(rows->type, rows->array, source_.warnings_, Buffer::lent_by(rows));
      }
      if (decoded_.size() == 0 || decoded_.size() > unread_) fail("a row group has the wrong number of rows");
      unread_ -= decoded_.size();
    }

    ParquetSource& source_;
    std::vector<size_t> fields_;
    size_t group_ = 0;
    uint64_t unread_ = 0;
    std::unique_ptr<ParquetBatches> batches_;
    Column decoded_;  // Records of the wanted fields, which are yet to be given.
  };

  std::optional<size_t> next_group() {
    for (; next_ < end_; ++services_.counters.blocks_skipped, ++next_) {
      if (options_.may_match && !options_.may_match([&](Symbol name) { return bounds(next_, name); }))
        continue;
      services_.counters.progress =
          static_cast<double>(next_ + 1 - begin_) / static_cast<double>(end_ - begin_);
      return next_++;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Bounds> bounds(size_t group, Symbol name) const {
    const std::optional<size_t> field = schema_->find(name);
    ArrowData ends;
    uint64_t nulls = 0;
    if (!field || !input_->bounds(group, *field, ends, nulls)) return std::nullopt;
    const Column values = from_arrow(ends.type, ends.array, warnings_);
    // A writer leaves NaN out of its bounds.
    if (values.type() == Type::Double || values.get(0).is(Type::Object)) return std::nullopt;
    return Bounds{values.get(0), values.get(1), nulls > 0};
  }

  Services& services_;
  std::string path_;
  ParquetReadOptions options_;
  TimestampWarnings warnings_;
  std::unique_ptr<ParquetInput> input_;
  Ref<Schema> schema_;
  size_t begin_ = 0;
  size_t next_ = 0;
  size_t end_ = 0;
};

// A column has one type in a whole file, but a stream's may widen. Then the groups so far are written again.
class ParquetSink final : public Sink {
 public:
  ParquetSink(Services& services, std::string path, Ref<Schema> schema)
      : services_(services), path_(std::move(path)), schema_(std::move(schema)) {
    for (const Symbol name : schema_->names()) layout_.children.push_back({name.text()});
    start();
  }

  [[nodiscard]] size_t group_rows() const override { return kParquetGroupRows; }

  [[nodiscard]] std::unique_ptr<Encoded> encode(const std::vector<Column>& columns) const override {
    auto group = std::make_unique<Group>();
    const Ref<Store> store = make<Store>(schema_, columns[0].size(), Store::Life::Passing);
    store->reshape(schema_, columns);
    group->rows = Column::records(store, 0, store->size());
    on_file("write", path_, [&] {
      group->layout.admit(group->rows);
      group->pages = pages_of(group->layout, group->rows);
    });
    return group;
  }

  void write(Encoded& encoded) override {
    auto& group = static_cast<Group&>(encoded);
    const ArrowLayout before = layout_;
    on_file("write", path_, [&] {
      if (group.layout != layout_) layout_.admit(group.rows);
      if (std::exchange(has_rows_, true) && layout_ != before) write_again();
      group.layout == layout_ ? output_->write(*group.pages) : put(group.rows);
    });
  }

  void finish() override {
    on_file("write", path_, [&] {
      if (!has_rows_) put(Column::records(make<Store>(schema_, 0), 0, 0));
      output_->close();
    });
    draft_->publish(File::IfExists::Replace);
  }

 private:
  struct Group final : Encoded {
    Column rows;
    ArrowLayout layout;
    std::unique_ptr<ParquetGroup> pages;
  };

  static std::unique_ptr<ParquetGroup> pages_of(const ArrowLayout& layout, const Column& rows) {
    ArrowData arrow;
    to_arrow(layout, rows, arrow.type, arrow.array, ArrowText::MayBeCoded);
    return parquet_module().encode(arrow);
  }

  void start() {
    draft_ = services_.files.stage(path_);
    output_ = parquet_module().create(draft_);
  }

  void put(const Column& rows) { output_->write(*pages_of(layout_, rows)); }

  void write_again() {
    output_->close();
    const std::unique_ptr<ParquetInput> written = parquet_module().open(draft_);
    start();
    std::vector<size_t> fields(schema_->size());
    std::iota(fields.begin(), fields.end(), 0);
    const TimestampWarnings warnings(services_, path_);
    for (size_t group = 0; group < written->groups(); ++group) {
      const std::unique_ptr<ParquetBatches> batches = written->read(group, fields);
      while (true) {
        services_.cancel.check();
        ArrowData arrow;
        if (!batches->next(arrow)) break;
        const Column rows = from_arrow(arrow.type, arrow.array, warnings);
        ArrowLayout needed = layout_;
        needed.admit(rows);
        if (needed != layout_) fail("a field holds both decimals and floats");
        put(rows);
      }
    }
  }

  Services& services_;
  std::string path_;
  Ref<Schema> schema_;
  ArrowLayout layout_{.type = Type::Record};
  bool has_rows_ = false;
  std::shared_ptr<File> draft_;
  std::unique_ptr<ParquetOutput> output_;
};

}  // namespace

std::unique_ptr<Source> open_parquet_source(Services& services, const std::string& path,
                                            ParquetReadOptions options) {
  return std::make_unique<ParquetSource>(services, path, std::move(options));
}

std::unique_ptr<Sink> open_parquet_sink(Services& services, const std::string& path, Ref<Schema> schema) {
  return std::make_unique<ParquetSink>(services, path, std::move(schema));
}

}  // namespace spl
