// open_json_source(), of json.h. The text is cut into chunks of whole values, which threads parse side by
// side.
#include <unordered_map>

#include "base/workers.h"
#include "connectors/json/json.h"
#include "connectors/json/json_columns.h"
#include "connectors/json/json_scanner.h"
#include "connectors/text/row_cutter.h"

namespace spl {
namespace {

constexpr size_t kSampleBytes = size_t{1} << 20;
constexpr size_t kMostFields = 10'000;

// The names of objects, in the order in which they were first seen.
struct Fields {
  size_t add(const std::string& name) {
    const auto [place, is_new] = places.try_emplace(name, names.size());
    if (is_new) {
      names.push_back(name);
      const bool is_plain =
          std::ranges::none_of(name, [](uint8_t c) { return c < ' ' || c == '"' || c == '\\'; });
      leads.push_back(is_plain && name.size() < Buffer::kPadding / 2 ? '"' + name + "\":" : "");
      kinds.emplace_back();
    }
    return place->second;
  }

  std::vector<std::string> names;
  std::vector<std::string> leads;  // A name as it usually stands, with its quotes and colon. May be empty.
  std::vector<JsonKinds> kinds;
  std::unordered_map<std::string, size_t> places;
  bool has_plain_values = false;
};

// Splits the objects of a chunk into the texts of their values.
class ObjectSplitter {
 public:
  ObjectSplitter(const char* text, size_t size, bool lines) : in_(text), end_(text + size), lines_(lines) {}

  [[nodiscard]] bool at_end() {
    if (lines_ || !in_.take(',')) in_.skip_blanks();
    return in_.at >= end_;
  }
  Value take_value() { return in_.take_value(); }
  [[nodiscard]] JsonTexts texts(size_t field) const { return std::span(texts_[field]).first(rows_); }

  // Gives the number of rows. With `learned`, which is `fields`, it takes new names, and values that are no
  // objects.
  size_t split(size_t most_rows, const Fields& fields, Fields* learned) {
    texts_.resize(fields.names.size());
    for (Vector<std::string_view>& texts : texts_) texts.assign(most_rows, {});
    for (rows_ = 0; rows_ < most_rows && !at_end(); ++rows_) {
      if (in_.take('{')) {
        split_object(most_rows, fields, learned);
      } else if (learned != nullptr) {
        in_.skip_value();
        learned->has_plain_values = true;
      } else {
        throw JsonFault{in_.at, "an object, as the first rows are"};
      }
    }
    return rows_;
  }

 private:
  static bool starts_with(const char* text, const std::string& lead) {
    constexpr size_t kWord = sizeof(uint32_t);
    if (lead.size() < kWord) return false;
    uint32_t difference = 0;
    const auto compare = [&](size_t at) {
      uint32_t a = 0;
      uint32_t b = 0;
      std::memcpy(&a, text + at, kWord);
      std::memcpy(&b, lead.data() + at, kWord);
      difference |= a ^ b;
    };
    for (size_t at = 0; at + kWord < lead.size(); at += kWord) compare(at);
    compare(lead.size() - kWord);
    return difference == 0;
  }

  void split_object(size_t most_rows, const Fields& fields, Fields* learned) {
    if (in_.take('}')) return;
    size_t field = 0;
    do {
      in_.skip_blanks();
      if (field < fields.leads.size() && starts_with(in_.at, fields.leads[field])) [[likely]] {
        in_.at += fields.leads[field].size();
      } else {
        field = take_field(fields, learned);
        if (field == texts_.size()) texts_.emplace_back(most_rows, std::string_view());
      }
      texts_[field++][rows_] = in_.skip_value(1);
    } while (in_.take(','));
    in_.require('}', "a comma or }");
  }

  size_t take_field(const Fields& fields, Fields* learned) {
    const char* const start = in_.at;
    const std::string name = in_.take_name();
    if (const auto found = fields.places.find(name); found != fields.places.end()) return found->second;
    if (learned == nullptr) throw JsonFault{start, "a name that the first rows have"};
    if (fields.names.size() == kMostFields) throw JsonFault{start, "at most 10,000 different names"};
    return learned->add(name);
  }

  JsonScanner in_;
  const char* end_;
  bool lines_;
  std::vector<Vector<std::string_view>> texts_;  // By field and row.
  size_t rows_ = 0;
};

class JsonSource final : public Source {
 public:
  JsonSource(Services& services, const std::string& path, const JsonReadOptions& options)
      : services_(services),
        input_(services, path, options.charset),
        lines_(options.lines),
        warnings_(services, path) {
    constexpr size_t kBytesForEachRow = 128;
    lines_ = lines_ && !starts_array_of_objects();
    const size_t size = services.batch_rows * kBytesForEachRow;
    lines_ ? cut_lines(size) : cut_values(size);
    size_t sampled = 0;
    while (sampled < chunks_.size() &&
           (options.infer_from_all_rows || !lines_ || chunks_[sampled].begin < kSampleBytes)) {
      ++sampled;
    }
    learn(sampled);
    next_ = chunks_.size() * options.part / options.parts;
    end_ = chunks_.size() * (options.part + 1) / options.parts;
  }

  [[nodiscard]] Ref<Schema> schema() const override { return schema_; }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override {
    for (size_t field = 0; schema_ && field < schema_->size(); ++field) {
      const Symbol name = schema_->names()[field];
      if (wanted.contains(name) && fields_.kinds[field].has_numbers_and_text() && !warned_.contains(name)) {
        warned_.add(name);
        services_.warn(fmt::format("{}: field {} holds both numbers and text", input_.name(), name.text()));
      }
    }
    return std::make_unique<Rows>(*this, wanted);
  }

 private:
  class Rows final : public Reader {
   public:
    Rows(JsonSource& source, FieldSet wanted) : source_(source), wanted_(std::move(wanted)) {}

    bool claim() override {
      splitter_.reset();
      if (source_.next_ == source_.end_) return false;
      chunk_ = source_.chunks_[source_.next_++];
      Counters& counters = source_.services_.counters;
      counters.bytes_read += chunk_.end - chunk_.begin;
      counters.progress = static_cast<double>(chunk_.end) / static_cast<double>(source_.input_.size());
      return true;
    }

    bool next(Batch& batch) override {
      if (!splitter_) splitter_.emplace(source_.load(chunk_));
      if (splitter_->at_end()) return false;
      source_.locating(chunk_, [&] { batch = {source_.schema_ ? records() : values()}; });
      source_.services_.counters.rows_read += batch.members.size();
      return true;
    }

   private:
    Column values() {
      Column members;
      while (members.size() < source_.services_.batch_rows && !splitter_->at_end())
        members.push_back(splitter_->take_value());
      return members;
    }

    Column records() {
      const Fields& fields = source_.fields_;
      const size_t rows = splitter_->split(source_.rows_at_once(fields), fields, nullptr);
      const Ref<Store> store = make<Store>(source_.schema_, rows, Store::Life::Passing);
      for (size_t field = 0; field < fields.names.size(); ++field) {
        if (!wanted_.contains(source_.schema_->names()[field])) continue;
        store->column(field) = json_column(splitter_->texts(field), fields.kinds[field].type(),
                                           *chunk_.bytes.buffer(), source_.warnings_);
      }
      return Column::records(store, 0, rows);
    }

    JsonSource& source_;
    FieldSet wanted_;
    Chunk chunk_;
    std::optional<ObjectSplitter> splitter_;
  };

  [[nodiscard]] size_t rows_at_once(const Fields& fields) const {
    constexpr size_t kMostTexts = 32'768;
    return std::min(services_.batch_rows, kMostTexts / (fields.names.size() + 1));
  }

  ObjectSplitter load(Chunk& chunk) const {
    services_.cancel.check();
    cutter_.load(chunk);
    chunk.bytes[chunk.end - chunk.begin] = 0;
    return {chunk.bytes.data(), chunk.end - chunk.begin, lines_};
  }

  void locating(const Chunk& chunk, const std::function<void()>& work) const {
    try {
      work();
    } catch (const JsonFault& fault) {
      const std::string_view before(chunk.bytes.data(), fault.at);
      const bool is_of_sample = std::string_view(fault.expected).find("first rows") != std::string_view::npos;
      throw Error(fmt::format("{}, column {}: expected {}", input_.place(chunk.begin + before.size()),
                              before.size() - before.find_last_of("\r\n"), fault.expected),
                  is_of_sample ? "Add @e to T, so that it looks at every row first." : "");
    }
  }

  // Such a file is often named as if it had lines.
  [[nodiscard]] bool starts_array_of_objects() const {
    std::string start(std::min<uint64_t>(input_.size(), 64), ' ');
    input_.read(0, start);
    JsonScanner in(start.c_str());
    return in.take('[') && in.take('{');
  }

  void cut_lines(size_t size) {
    for (uint64_t at = 0; at < input_.size(); at = chunks_.back().end)
      chunks_.push_back(cutter_.cut(at, input_.size(), size));
  }

  // The members of a lone array are the rows.
  void cut_values(size_t size) {
    if (input_.size() == 0) return;
    Chunk whole{0, input_.size()};
    load(whole);
    const auto offset = [&](const JsonScanner& in) {
      return static_cast<uint64_t>(in.at - whole.bytes.data());
    };
    const auto cut = [&](JsonScanner& in, bool is_array) {
      chunks_.clear();
      for (in.skip_blanks();
           is_array ? chunks_.empty() ? *in.at != ']' : in.take(',') : offset(in) < whole.end;
           in.skip_blanks()) {
        if (chunks_.empty() || offset(in) - chunks_.back().begin >= size) chunks_.push_back({offset(in)});
        in.skip_value(1);
        chunks_.back().end = offset(in);
      }
      if (is_array) in.require(']', "a comma or ]");
      in.skip_blanks();
      return offset(in) == whole.end;
    };
    locating(whole, [&] {
      if (JsonScanner in(whole.bytes.data()); in.take('[') && cut(in, true)) return;
      JsonScanner in(whole.bytes.data());
      cut(in, false);
    });
  }

  void learn(size_t chunks) {
    std::vector<Fields> found(chunks);
    services_.workers.for_each(chunks, [&](size_t index, size_t /*worker*/) {
      Chunk chunk = chunks_[index];
      Fields& fields = found[index];
      ObjectSplitter splitter = load(chunk);
      locating(chunk, [&] {
        constexpr size_t kRows = 64;
        while (splitter.split(kRows, fields, &fields) > 0) {
          for (size_t field = 0; field < fields.names.size(); ++field)
            fields.kinds[field].add(splitter.texts(field));
        }
      });
    });
    for (const Fields& own : found) {
      for (size_t field = 0; field < own.names.size(); ++field) {
        const size_t place = fields_.add(own.names[field]);
        fields_.kinds[place].merge(own.kinds[field]);
      }
      fields_.has_plain_values |= own.has_plain_values;
      if (fields_.names.size() > kMostFields) fail("{} has over 10,000 different names", input_.name());
    }
    if (!fields_.has_plain_values)
      schema_ = make<Schema>(std::vector<Symbol>(fields_.names.begin(), fields_.names.end()));
  }

  Services& services_;
  TextInput input_;
  bool lines_;
  TimestampWarnings warnings_;
  Dialect dialect_{{.whole_lines = true}};
  RowCutter cutter_{input_, dialect_};
  std::vector<Chunk> chunks_;
  Fields fields_;
  Ref<Schema> schema_;
  FieldSet warned_;
  size_t next_ = 0;
  size_t end_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_json_source(Services& services, const std::string& path,
                                         JsonReadOptions options) {
  return std::make_unique<JsonSource>(services, path, options);
}

}  // namespace spl
