// Arrays that a host may hand over, but that no Parquet file gives.
#include <sys/mman.h>

#include "connectors/arrow/arrow_columns.h"
#include "unit/connectors/text_fixture.h"

namespace spl {
namespace {

// An array over the caller's buffers.
struct Given {
  Given(const char* format, int64_t length, std::vector<const void*> own) : buffers(std::move(own)) {
    type = {.format = format, .name = "x"};
    array = {.length = length, .null_count = -1, .n_buffers = std::ssize(buffers), .buffers = buffers.data()};
  }
  std::vector<const void*> buffers;
  ArrowSchema type{};
  ArrowArray array{};
};

class ArrowTest : public TextFixture {
 protected:
  Column read(const Given& given, const Ref<Buffer>& lender = nullptr) {
    return from_arrow(given.type, given.array, notes, lender);
  }
  // Out and in again, in pieces that start at odd bits.
  Column round_trip(const Column& values, ArrowText text = ArrowText::Plain) {
    ArrowLayout layout;
    layout.admit(values);
    const auto data = std::make_shared<ArrowData>();
    to_arrow(layout, values, data->type, data->array, text);
    Column all;
    for (size_t first = 0; first < values.size(); first += 77) {
      all.append(from_arrow(data->type, data->array, first, std::min<size_t>(77, values.size() - first),
                            notes, Buffer::lent_by(data)));
    }
    return all;
  }

  TimestampWarnings notes{services, "it"};
};

TEST_F(ArrowTest, EveryTypeGoesOutAndComesBackWithItsNulls) {
  const std::vector<std::function<Value(int)>> kinds = {
      [](int n) { return Value(n % 3 == 0); },
      [](int n) { return Value(n); },
      [](int n) { return Value(int64_t{n} << 40); },
      [](int n) { return Value(n / 8.0); },
      [](int n) { return Value(Date{n}); },
      [](int n) { return Value(Decimal::from_wide(-n, 2)); },
      [](int n) { return Value(Decimal::from_wide(__int128{n} << 70, 3)); },
      [](int n) { return Value(std::string(n % 50, 'a') + "é"); }};
  for (const auto& kind : kinds) {
    Column values;
    for (int n = 0; n < 300; ++n) values.push_back(n % 7 == 3 ? Value() : kind(n));
    EXPECT_EQ(shown(round_trip(values)), shown(values));
  }
}

TEST_F(ArrowTest, DecimalsThatFitLongsStayScaled) {
  Column longs;
  for (const Value& value : {Value(INT64_MAX), Value(), Value(int64_t{-125})}) longs.push_back(value);
  const Column back = round_trip(Column::scaled(longs, 2));
  EXPECT_TRUE(back.is_scaled());
  EXPECT_EQ(shown(back), "[92233720368547758.07,null,-1.25]");

  const std::array<int64_t, 8> wide = {-5, -1, -1, -1, 1, 0, -1, -1};
  EXPECT_EQ(shown(read({"d:76,1,256", 2, {nullptr, wide.data()}})),
            "[-0.5,-34028236692093846346337460743176821145.5]");
}

TEST_F(ArrowTest, RepeatedEntriesOfADictionaryBecomeOne) {
  const std::array<int32_t, 4> offsets = {0, 1, 2, 3};
  Given entries("u", 3, {nullptr, offsets.data(), "aba"});
  const std::array<int8_t, 4> codes = {2, 0, 99, 1};
  const uint8_t valid = 0b1011;
  Given coded("c", 4, {&valid, codes.data()});
  coded.type.dictionary = &entries.type;
  coded.array.dictionary = &entries.array;
  const Column values = read(coded);
  EXPECT_EQ(shown(values), "['a','a',null,'b']");
  EXPECT_EQ(shown(values.dictionary().values), "['a','b']");
  EXPECT_EQ(shown(from_arrow(coded.type, coded.array, 3, 1, notes)), "['b']");

  const Column many = values.gather(Array<uint32_t>(100, 3).data(), 100);
  EXPECT_EQ(shown(round_trip(many)), shown(many));
  EXPECT_EQ(round_trip(many.slice(0, 50), ArrowText::MayBeCoded).get(49).as_text(), "b");
  coded.array.null_count = 0;
  EXPECT_HOLDS(error_of([&] { read(coded); }), "a code that its dictionary lacks");
}

TEST_F(ArrowTest, ViewsOfText) {
  const std::string_view text = "..a text that is long\xFF";
  const auto size = static_cast<int64_t>(text.size());
  std::array<uint32_t, 12> views = {2, 'h' | 'i' << 8, 0, 0, 999, 9, 9, 9, 19, 0, 0, 2};
  const uint8_t valid = 0b101;
  const Given given("vu", 3, {&valid, views.data(), text.data(), &size});
  EXPECT_EQ(shown(read(given)), "['hi',null,'a text that is long']");
  views[8] = 20;
  EXPECT_HOLDS(error_of([&] { read(given); }), "column x holds text that is not UTF-8");
}

TEST_F(ArrowTest, RunsHalfFloatsZonesAndDurations) {
  const std::array<int32_t, 4> ends = {2, 3, 6, 7};
  const std::array<uint16_t, 4> halves = {0x3C00, 0xC100, 0x0001, 0x7BFF};
  Given run_ends("i", 4, {nullptr, ends.data()});
  Given values("e", 4, {nullptr, halves.data()});
  Given runs("+r", 5, {});
  std::array types = {&run_ends.type, &values.type};
  std::array arrays = {&run_ends.array, &values.array};
  runs.type.children = types.data();
  runs.array.children = arrays.data();
  runs.array.offset = 2;
  const Column read_runs = read(runs);
  EXPECT_EQ(std::vector(read_runs.data<double>(), read_runs.data<double>() + 5),
            (std::vector{-2.5, 0x1p-24, 0x1p-24, 0x1p-24, 65504.0}));

  const int64_t ticks = 3600;
  EXPECT_EQ(shown(read({"tss:UTC", 1, {nullptr, &ticks}})), "['1970-01-01 01:00:00']");
  EXPECT_TRUE(warnings.empty());
  EXPECT_EQ(shown(read({"tss:Asia/Tokyo", 1, {nullptr, &ticks}})), "['1970-01-01 01:00:00']");
  EXPECT_EQ(warnings.size(), 1);
  EXPECT_HOLDS(error_of([&] { read({"tDs", 1, {nullptr, &ticks}}); }), "column x holds durations");
}

TEST_F(ArrowTest, BorrowsOnlyWhereThePaddingCanBeRead) {
  constexpr size_t kPage = 4096;
  void* page = mmap(nullptr, kPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Ref<Buffer> lender =
      Buffer::lent_by(std::shared_ptr<void>(page, [](void* it) { munmap(it, kPage); }));
  const auto is_shared = [&](int64_t rows) {
    return read({"l", rows, {nullptr, page}}, lender).data<void>() == page;
  };
  EXPECT_FALSE(is_shared(497));
#ifndef __SANITIZE_ADDRESS__
  EXPECT_TRUE(is_shared(496));
#endif
  Column values = read({"l", 2, {nullptr, page}}, lender);
  values.set(0, Value(7));
  EXPECT_EQ(shown(values), "[7,0]");
}

}  // namespace
}  // namespace spl
