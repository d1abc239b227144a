// The Parquet module: parquet_module.h over Arrow C++. Only this folder includes Arrow's headers.
#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/statistics.h>

#include <algorithm>

#include "connectors/parquet/module/arrow_host.h"
#include "connectors/parquet/module/snappy_pages.h"
#include "connectors/parquet/parquet_module.h"

namespace spl {
namespace {

class InputFile final : public arrow::io::RandomAccessFile {
 public:
  explicit InputFile(std::shared_ptr<File> file) : file_(std::move(file)), size_(int64_t(file_->size())) {}

  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t size, bool may_be_short, void* into) override {
    int64_t count = 0;
    ARROW_RETURN_NOT_OK(guarded(
        [&] { count = int64_t(file_->read(offset, {static_cast<std::byte*>(into), size_t(size)})); }));
    if (count < size && !may_be_short) return arrow::Status(arrow::StatusCode::IOError, "it ends too early");
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t size,
                                                       bool may_be_short) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(size, pool()));
    ARROW_ASSIGN_OR_RAISE(const int64_t count, ReadAt(offset, size, may_be_short, buffer->mutable_data()));
    return arrow::SliceBuffer(std::move(buffer), 0, count);
  }
  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t size, void* into) override {
    return ReadAt(offset, size, true, into);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t size) override {
    return ReadAt(offset, size, true);
  }
  arrow::Result<int64_t> GetSize() override { return size_; }
  // Parquet is only ever read at an offset.
  arrow::Result<int64_t> Read(int64_t /*size*/, void* /*into*/) override { return unused(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t /*size*/) override { return unused(); }
  arrow::Status Seek(int64_t /*offset*/) override { return unused(); }
  arrow::Result<int64_t> Tell() const override { return unused(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  static arrow::Status unused() { return {arrow::StatusCode::NotImplemented, "it has no position"}; }

  std::shared_ptr<File> file_;
  int64_t size_;
};

// It drops what it is given until it has a place.
class OutputFile final : public arrow::io::OutputStream {
 public:
  void place(std::shared_ptr<File> file, int64_t offset) {
    file_ = std::move(file);
    size_ = offset;
  }

  arrow::Status Write(const void* bytes, int64_t size) override {
    const int64_t offset = std::exchange(size_, size_ + size);
    if (!file_) return arrow::Status::OK();
    return guarded([&] { file_->write(offset, {static_cast<const std::byte*>(bytes), size_t(size)}); });
  }
  arrow::Result<int64_t> Tell() const override { return size_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::shared_ptr<File> file_;
  int64_t size_ = 0;
};

struct Batches final : ParquetBatches {
  bool next(ArrowData& rows) override {
    const std::shared_ptr<arrow::RecordBatch> batch = checked(batches->Next());
    if (!batch) return false;
    check(batch->Validate());
    check(arrow::ExportRecordBatch(*batch, &rows.array, &rows.type));
    return true;
  }

  std::unique_ptr<parquet::arrow::FileReader> file;
  std::unique_ptr<arrow::RecordBatchReader> batches;
};

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

// Arrow hands over the whole dictionary with each batch, so only a small one pays.
bool has_small_dictionary(const parquet::ColumnChunkMetaData& chunk) {
  constexpr int64_t kLargest = 16 << 10;
  if (chunk.type() != parquet::Type::BYTE_ARRAY || !chunk.has_dictionary_page()) return false;
  const auto is_coded = [](const parquet::PageEncodingStats& pages) {
    return pages.page_type == parquet::PageType::DICTIONARY_PAGE ||
           pages.encoding == parquet::Encoding::RLE_DICTIONARY ||
           pages.encoding == parquet::Encoding::PLAIN_DICTIONARY;
  };
  const auto is_delta = [](parquet::Encoding::type encoding) {
    return encoding == parquet::Encoding::DELTA_BYTE_ARRAY ||
           encoding == parquet::Encoding::DELTA_LENGTH_BYTE_ARRAY;
  };
  return chunk.data_page_offset() - chunk.dictionary_page_offset() <= kLargest &&
         std::ranges::all_of(chunk.encoding_stats(), is_coded) &&
         std::ranges::none_of(chunk.encodings(), is_delta);
}

class Input final : public ParquetInput {
 public:
  explicit Input(std::shared_ptr<File> file) : file_(std::make_shared<InputFile>(std::move(file))) {
    reader_ = open(parquet::ArrowReaderProperties());
    metadata_ = reader_->parquet_reader()->metadata();
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const auto& field : reader_->manifest().schema_fields) names.push_back(field.field->name());
    return names;
  }
  [[nodiscard]] size_t groups() const override { return metadata_->num_row_groups(); }
  [[nodiscard]] uint64_t rows(size_t group) const override {
    return metadata_->RowGroup(int(group))->num_rows();
  }

  bool bounds(size_t group, size_t field, ArrowData& values, uint64_t& nulls) const override {
    const parquet::arrow::SchemaField& column = reader_->manifest().schema_fields[field];
    if (!column.is_leaf()) return false;
    const auto statistics = metadata_->RowGroup(int(group))->ColumnChunk(column.column_index)->statistics();
    std::shared_ptr<arrow::Scalar> least;
    std::shared_ptr<arrow::Scalar> most;
    if (!statistics || !statistics->HasMinMax() || !statistics->HasNullCount() ||
        !parquet::arrow::StatisticsAsScalars(*statistics, &least, &most).ok()) {
      return false;
    }
    nulls = statistics->null_count();
    const auto both = checked(arrow::Concatenate(
        {checked(arrow::MakeArrayFromScalar(*least, 1)), checked(arrow::MakeArrayFromScalar(*most, 1))}));
    check(arrow::ExportArray(*both, &values.array, &values.type));
    return true;
  }

  [[nodiscard]] std::unique_ptr<ParquetBatches> read(size_t group,
                                                     const std::vector<size_t>& fields) const override {
    constexpr int64_t kBatchRows = 16'384;
    parquet::ArrowReaderProperties properties;
    properties.set_batch_size(kBatchRows);
    properties.set_pre_buffer(false);
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);  // Nanoseconds end in 2262.
    const auto chunks = metadata_->RowGroup(int(group));
    std::vector<int> leaves;
    for (const size_t field : fields) {
      const parquet::arrow::SchemaField& column = reader_->manifest().schema_fields[field];
      add_leaves(column, leaves);
      if (column.is_leaf() && has_small_dictionary(*chunks->ColumnChunk(column.column_index)))
        properties.set_read_dictionary(column.column_index, true);
    }
    auto result = std::make_unique<Batches>();
    result->file = open(properties);
    result->batches = checked(result->file->GetRecordBatchReader({int(group)}, leaves));
    return result;
  }

 private:
  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open(
      const parquet::ArrowReaderProperties& properties) const {
    parquet::ReaderProperties pages(pool());
    pages.set_page_checksum_verification(true);
    return checked(
        parquet::arrow::FileReader::Make(pool(), open_with_own_snappy(file_, pages, metadata_), properties));
  }

  std::shared_ptr<InputFile> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
};

// Arrow writes one group of a file at a time, so each group has a writer of its own. That holds the pages,
// and asks where they go only when it is closed.
struct Group final : ParquetGroup {
  explicit Group(ArrowData& rows) {
    constexpr int64_t kLargestDictionary = 32 << 10;  // Beyond this, hashing costs more than it saves.
    const std::shared_ptr<arrow::RecordBatch> batch =
        checked(arrow::ImportRecordBatch(&rows.array, &rows.type));
    parquet::WriterProperties::Builder pages;
    constexpr int64_t kValuesAtOnce = 4096;
    pages.memory_pool(pool())->write_batch_size(kValuesAtOnce);
    pages.compression(parquet::Compression::SNAPPY)->dictionary_pagesize_limit(kLargestDictionary);
    pages.disable_write_page_index()->set_size_statistics_level(parquet::SizeStatisticsLevel::None);
    writer = checked(parquet::arrow::FileWriter::Open(*batch->schema(), pool(), stream, pages.build()));
    if (batch->num_rows() == 0) return;
    check(writer->NewBufferedRowGroup());
    check(writer->WriteRecordBatch(*batch));
  }

  std::shared_ptr<OutputFile> stream = std::make_shared<OutputFile>();
  std::unique_ptr<parquet::arrow::FileWriter> writer;
};

class Output final : public ParquetOutput {
 public:
  explicit Output(std::shared_ptr<File> file) : file_(std::move(file)) {
    file_->write(0, std::as_bytes(std::span(kMagic)));
  }

  // What comes next overwrites the footer that the group's writer adds.
  void write(ParquetGroup& encoded) override {
    auto& group = static_cast<Group&>(encoded);
    group.stream->place(file_, size_);
    check(group.writer->Close());
    const std::shared_ptr<parquet::FileMetaData> own = group.writer->metadata();
    for (int index = 0; index < own->num_row_groups(); ++index) {
      const auto chunks = own->RowGroup(index);
      for (int column = 0; column < chunks->num_columns(); ++column)
        size_ += chunks->ColumnChunk(column)->total_compressed_size();
    }
    metadata_ ? metadata_->AppendRowGroups(*own) : static_cast<void>(metadata_ = own);
  }

  void close() override {
    file_->truncate(size_);
    OutputFile footer;
    footer.place(file_, size_);
    parquet::WriteFileMetaData(*metadata_, &footer);
  }

 private:
  static constexpr std::string_view kMagic = "PAR1";

  std::shared_ptr<File> file_;
  int64_t size_ = kMagic.size();
  std::shared_ptr<parquet::FileMetaData> metadata_;
};

struct Module final : ParquetModule {
  [[nodiscard]] std::unique_ptr<ParquetInput> open(std::shared_ptr<File> file) const override {
    return std::make_unique<Input>(std::move(file));
  }
  [[nodiscard]] std::unique_ptr<ParquetOutput> create(std::shared_ptr<File> file) const override {
    return std::make_unique<Output>(std::move(file));
  }
  [[nodiscard]] std::unique_ptr<ParquetGroup> encode(ArrowData& rows) const override {
    return std::make_unique<Group>(rows);
  }
};

}  // namespace
}  // namespace spl

const spl::ParquetModule* esplanade_parquet_module(spl::ParquetHost host) {
  spl::host(host);
  static const spl::Module kModule;
  return &kModule;
}
