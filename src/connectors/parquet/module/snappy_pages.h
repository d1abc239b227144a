// Puts kernels/snappy.h in the place of Arrow's decoder. Arrow has no way to choose a codec, so it reads the
// pages as if they were not compressed, and they are unpacked on their way to its column readers.
#pragma once

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "connectors/parquet/module/arrow_host.h"

namespace spl {

using ArrowFile = std::shared_ptr<arrow::io::RandomAccessFile>;

class SnappyPages final : public parquet::PageReader {
 public:
  explicit SnappyPages(std::unique_ptr<parquet::PageReader> packed) : packed_(std::move(packed)) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = packed_->NextPage();
    if (const auto* own = dynamic_cast<parquet::DictionaryPage*>(page.get()))
      return std::make_shared<parquet::DictionaryPage>(unpacked(*own), own->num_values(), own->encoding(),
                                                       own->is_sorted());
    if (const auto* own = dynamic_cast<parquet::DataPageV1*>(page.get())) {
      return std::make_shared<parquet::DataPageV1>(
          unpacked(*own), own->num_values(), own->encoding(), own->definition_level_encoding(),
          own->repetition_level_encoding(), own->uncompressed_size(), own->statistics());
    }
    const auto* own = dynamic_cast<parquet::DataPageV2*>(page.get());
    if (own == nullptr || !own->is_compressed()) return page;
    const int32_t definitions = own->definition_levels_byte_length();
    const int32_t repetitions = own->repetition_levels_byte_length();
    return std::make_shared<parquet::DataPageV2>(unpacked(*own, int64_t{definitions} + repetitions),
                                                 own->num_values(), own->num_nulls(), own->num_rows(),
                                                 own->encoding(), definitions, repetitions,
                                                 own->uncompressed_size(), true, own->statistics());
  }
  void set_max_page_header_size(uint32_t size) override { packed_->set_max_page_header_size(size); }

 private:
  // The first `plain` bytes are not compressed.
  static std::shared_ptr<arrow::Buffer> unpacked(const parquet::Page& page, int64_t plain = 0) {
    const auto require = [](bool holds) {
      if (!holds) throw std::runtime_error("a page is damaged");
    };
    require(plain >= 0 && plain <= page.size());
    if (plain == page.size()) return page.buffer();
    const std::span block(page.data() + plain, page.data() + page.size());
    const std::optional<size_t> size = host().snappy_size(block);
    require(size && *size + plain <= INT32_MAX);
    std::shared_ptr<arrow::Buffer> whole =
        checked(arrow::AllocateBuffer(plain + int64_t(size.value_or(0)), pool()));
    std::copy_n(page.data(), plain, whole->mutable_data());
    require(host().unpack_snappy(block, {whole->mutable_data() + plain, size.value_or(0)}));
    return whole;
  }

  std::unique_ptr<parquet::PageReader> packed_;
};

class SnappyGroup final : public parquet::RowGroupReader::Contents {
 public:
  SnappyGroup(std::shared_ptr<parquet::RowGroupReader> usual, ArrowFile file,
              parquet::ReaderProperties properties)
      : usual_(std::move(usual)), file_(std::move(file)), properties_(std::move(properties)) {}

  std::unique_ptr<parquet::PageReader> GetColumnPageReader(int column) override {
    const auto chunk = metadata()->ColumnChunk(column);
    int64_t start = chunk->data_page_offset();
    if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0)
      start = std::min(start, chunk->dictionary_page_offset());
    const int64_t size = chunk->total_compressed_size();
    const bool is_inside = start > 0 && size > 0 && size <= checked(file_->GetSize()) - start;
    if (chunk->compression() != parquet::Compression::SNAPPY || chunk->crypto_metadata() || !is_inside)
      return usual_->GetColumnPageReader(column);
    return std::make_unique<SnappyPages>(parquet::PageReader::Open(
        std::make_shared<arrow::io::BufferReader>(checked(file_->ReadAt(start, size))), chunk->num_values(),
        parquet::Compression::UNCOMPRESSED, properties_, *metadata()->schema()->Column(column)));
  }
  [[nodiscard]] const parquet::RowGroupMetaData* metadata() const override { return usual_->metadata(); }
  [[nodiscard]] const parquet::ReaderProperties* properties() const override { return &properties_; }

 private:
  std::shared_ptr<parquet::RowGroupReader> usual_;
  ArrowFile file_;
  parquet::ReaderProperties properties_;
};

class SnappyFile final : public parquet::ParquetFileReader::Contents {
 public:
  SnappyFile(std::unique_ptr<parquet::ParquetFileReader> usual, ArrowFile file,
             parquet::ReaderProperties properties)
      : usual_(std::move(usual)), file_(std::move(file)), properties_(std::move(properties)) {}

  std::shared_ptr<parquet::RowGroupReader> GetRowGroup(int group) override {
    return std::make_shared<parquet::RowGroupReader>(
        std::make_unique<SnappyGroup>(usual_->RowGroup(group), file_, properties_));
  }
  void Close() override { usual_->Close(); }
  [[nodiscard]] std::shared_ptr<parquet::FileMetaData> metadata() const override {
    return usual_->metadata();
  }
  std::shared_ptr<parquet::PageIndexReader> GetPageIndexReader() override {
    return usual_->GetPageIndexReader();
  }
  parquet::BloomFilterReader& GetBloomFilterReader() override { return usual_->GetBloomFilterReader(); }

 private:
  std::unique_ptr<parquet::ParquetFileReader> usual_;
  ArrowFile file_;
  parquet::ReaderProperties properties_;
};

// Requires: nothing asks the reader to buffer ahead, for which Arrow assumes contents of its own.
inline std::unique_ptr<parquet::ParquetFileReader> open_with_own_snappy(
    const ArrowFile& file, const parquet::ReaderProperties& properties,
    std::shared_ptr<parquet::FileMetaData> metadata) {
  using Version = parquet::ApplicationVersion;
  auto usual = parquet::ParquetFileReader::Open(file, properties, std::move(metadata));
  // Old writers gave wrong sizes and flags, which Arrow knows how to mend.
  const Version& writer = usual->metadata()->writer_version();
  if (writer.VersionLt(Version::PARQUET_816_FIXED_VERSION()) ||
      writer.VersionLt(Version::PARQUET_CPP_10353_FIXED_VERSION()))
    return usual;
  auto reader = std::make_unique<parquet::ParquetFileReader>();
  reader->Open(std::make_unique<SnappyFile>(std::move(usual), file, properties));
  return reader;
}

}  // namespace spl
