#include "connectors/text/text_sink.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "base/utf8.h"
#include "connectors/text/append_mark.h"
#include "connectors/text/charset.h"
#include "connectors/text/row_splitter.h"
#include "connectors/text/row_writer.h"

namespace spl {
namespace {

struct EncodedText final : Sink::Encoded {
  Vector<char> text;
};

// How the text that is already in a file bears on what is appended to it.
struct Existing {
  bool has_rows = false;
  std::string charset;
};

Existing examine(Services& services, const std::string& path, const Schema* schema,
                 const TextWriteOptions& options) {
  constexpr uint64_t kEnoughForHeader = uint64_t{1} << 20;
  const DelimitedText text(services, TextInput(services, path, options.charset, kEnoughForHeader),
                           {.separator = options.separator,
                            .csv = options.csv,
                            .quoted = options.quote_text,
                            .doubled_quotes = options.quote_text && options.doubled_quotes});
  if (schema == nullptr) return {text.input.size() > 0, text.input.charset()};
  const std::vector<std::string> first = read_first_row(text).items;
  const std::vector<std::string> names = schema->name_texts();
  // One column may hold the separator unquoted.
  const bool differs = options.header ? first != names : first.size() != names.size() && names.size() > 1;
  if (!first.empty() && differs) {
    throw Error(fmt::format("cannot append the fields {} to {}, whose first row is {}",
                            fmt::join(names, ", "), path, fmt::join(first, ", ")),
                "Export the same fields in the same order, with the file's separator. Leave out @t if the "
                "file has no header.");
  }
  return {!first.empty(), text.input.charset()};
}

class TextSink final : public Sink {
 public:
  TextSink(Services& services, const std::string& path, const Schema* schema, const TextWriteOptions& options)
      : services_(services),
        path_(path),
        writer_(schema, options),
        charset_(options.charset),
        compression_(options.compression) {
    appends_ = options.append && services.files.exists(path);
    bool has_rows = false;
    if (appends_) {
      // Opened for writing, to fail before the work and not after.
      std::array<char, 4> start{};
      const size_t size = services.files.open(path, FileSystem::Access::ReadWrite)
                              ->read(0, std::as_writable_bytes(std::span(start)));
      if (compression_ != Compression::None || compression_of({start.data(), size}) != Compression::None)
        throw Error(fmt::format("rows cannot be added to {}, which is compressed", path),
                    "Write them to another file.");
      Existing existing = examine(services, path, schema, options);
      has_rows = existing.has_rows;
      charset_ = std::move(existing.charset);
    }
    if (!names_utf8(charset_)) transcoder_.emplace(kUtf8, charset_);
    draft_ = appends_ ? services.files.temporary(services.temp_folder) : services.files.stage(path);
    replaces_ = !options.append;
    if (!has_rows) put(packed(writer_.header()));
  }

  [[nodiscard]] size_t group_rows() const override { return 4 * services_.batch_rows; }

  [[nodiscard]] std::unique_ptr<Encoded> encode(const std::vector<Column>& columns) const override {
    auto group = std::make_unique<EncodedText>();
    group->text = packed(writer_.rows(columns));
    return group;
  }

  void write(Encoded& group) override { put(static_cast<EncodedText&>(group).text); }

  void finish() override {
    if (!appends_) return draft_->publish(replaces_ ? File::IfExists::Replace : File::IfExists::Fail);
    if (size_ == 0) return;
    const std::shared_ptr<File> file = open_locked();
    const uint64_t old_size = committed_size(*file);
    if (old_size < file->size()) file->truncate(old_size);
    const Vector<char> line_end = missing_line_end(*file, old_size);
    append_whole(*file, old_size, old_size + line_end.size() + size_, [&] {
      file->write(old_size, std::as_bytes(std::span(line_end)));
      copy_draft(*file, old_size + line_end.size());
    });
  }

 private:
  Vector<char> transcoded(std::string_view text) {
    Vector<char> converted;
    if (!transcoder_) return {text.begin(), text.end()};
    if (!transcoder_->convert(text, converted) || !text.empty()) {
      throw Error(fmt::format("cannot write {}: the character set {} has no {}", path_, charset_,
                              text.substr(0, utf8_offset(text, 1))),
                  "Write the file in UTF-8.");
    }
    return converted;
  }

  // Text for another character set is left to put(), as it must be converted in order.
  [[nodiscard]] Vector<char> packed(Vector<char> text) const {
    return compressed(std::move(text), transcoder_ ? Compression::None : compression_);
  }

  void put(const Vector<char>& text) {
    const Vector<char> converted =
        transcoder_ ? compressed(transcoded({text.data(), text.size()}), compression_) : Vector<char>();
    const Vector<char>& bytes = transcoder_ ? converted : text;
    draft_->write(size_, std::as_bytes(std::span(bytes)));
    size_ += bytes.size();
  }

  // Appenders take turns, and each holds the lock only while it copies.
  std::shared_ptr<File> open_locked() {
    while (true) {
      std::shared_ptr<File> file = services_.files.open(path_, FileSystem::Access::ReadWrite);
      if (file->try_lock() && !file->is_replaced()) return file;
      services_.cancel.check();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  // Empty if the last line has one.
  Vector<char> missing_line_end(const File& file, uint64_t size) {
    const Vector<char> feed = transcoded("\n");
    std::array<char, 4> start{};
    const size_t start_size = file.read(0, std::as_writable_bytes(std::span(start)));
    if (size <= find_byte_order_mark({start.data(), start_size}).size) return {};
    Vector<char> last(std::min<uint64_t>(feed.size(), size));
    last.resize(file.read(size - last.size(), std::as_writable_bytes(std::span(last))));
    return last == feed || last == transcoded("\r") ? Vector<char>() : transcoded(writer_.line_end());
  }

  void copy_draft(File& file, uint64_t offset) {
    Vector<std::byte> piece(std::min(size_, uint64_t{1} << 20));
    for (uint64_t done = 0; done < size_; done += piece.size()) {
      services_.cancel.check();
      file.write(offset + done, std::span(piece).first(draft_->read(done, piece)));
    }
  }

  Services& services_;
  std::string path_;
  RowWriter writer_;
  std::string charset_;
  Compression compression_;
  std::optional<Transcoder> transcoder_;
  bool appends_ = false;
  bool replaces_ = false;
  std::shared_ptr<File> draft_;  // The new file, or what will be appended to the old one.
  uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_text_sink(Services& services, const std::string& path, Ref<Schema> schema,
                                     TextWriteOptions options) {
  return std::make_unique<TextSink>(services, path, schema.get(), options);
}

std::string rows_as_text(const Schema* schema, const std::vector<Column>& columns,
                         const TextWriteOptions& options) {
  const RowWriter writer(schema, options);
  std::string text;
  for (const Vector<char>& part : {writer.header(), writer.rows(columns)})
    text.append(part.begin(), part.end());
  if (!text.empty()) text.resize(text.size() - writer.line_end().size());
  return text;
}

}  // namespace spl
