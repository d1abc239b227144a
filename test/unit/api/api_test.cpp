// What only C can get wrong, and what threads do to one engine. The Python tests cover the values.
#include <esplanade.h>
#include <gtest/gtest.h>

#include <thread>

#include "connectors/arrow/arrow_abi.h"

namespace {

template <class T, void (*kFree)(T*)>
using Handle = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;
using Engine = Handle<spl_engine, spl_engine_free>;
using Script = Handle<spl_script, spl_script_free>;
using Value = Handle<spl_value, spl_value_free>;
using Failure = Handle<spl_error, spl_error_free>;

std::string message_of(spl_error* error) { return spl_error_message(Failure(error).get()); }

Engine open() {
  spl_engine* engine = nullptr;
  const spl_options options{.threads = 2};
  EXPECT_EQ(message_of(spl_engine_open(&options, &engine)), "");
  return Engine(engine);
}

Script prepare(const Engine& engine, std::string_view grid) {
  spl_script* script = nullptr;
  EXPECT_EQ(message_of(spl_prepare_grid(engine.get(), grid.data(), grid.size(), "test", &script)), "");
  return Script(script);
}

Value run(const Script& script, const spl_value* argument = nullptr) {
  spl_value* result = nullptr;
  const spl_argument arguments{"x", argument};
  EXPECT_EQ(message_of(spl_run(script.get(), &arguments, 1, nullptr, &result)), "");
  return Value(result);
}

std::string text_of(const Value& value) {
  const char* bytes = "";
  size_t size = 0;
  EXPECT_EQ(message_of(spl_value_bytes(value.get(), &bytes, &size)), "");
  return {bytes, size};
}

std::string result_of(const Engine& engine, std::string_view grid) {
  return text_of(run(prepare(engine, grid)));
}

void on_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
}

TEST(Api, NullPointersAndWrongTypesAreErrors) {
  const Engine engine = open();
  const Script script = prepare(engine, "=[1,2]");
  const Value list = run(script);
  spl_value* value = nullptr;
  spl_script* other = nullptr;
  int64_t number = 0;
  ArrowArrayStream released{};
  for (spl_error* error : {spl_engine_open(nullptr, nullptr),
                           spl_prepare_file(nullptr, "a", &other),
                           spl_prepare_file(engine.get(), nullptr, &other),
                           spl_prepare_expression(engine.get(), nullptr, 3, &other),
                           spl_run(nullptr, nullptr, 0, nullptr, &value),
                           spl_run(script.get(), nullptr, 1, nullptr, &value),
                           spl_run(script.get(), nullptr, 0, nullptr, nullptr),
                           spl_engine_register(engine.get(), "f", nullptr, nullptr, nullptr),
                           spl_new_integer(SPL_TEXT, 1, &value),
                           spl_new_integer(SPL_DATE, INT64_MAX, &value),
                           spl_new_bytes(SPL_TEXT, "\xFF", 1, &value),
                           spl_new_bytes(SPL_DECIMAL, "x", 1, &value),
                           spl_new_sequence(nullptr, 2, &value),
                           spl_new_record(nullptr, nullptr, 1, &value),
                           spl_new_from_arrow(nullptr, &value),
                           spl_new_from_arrow(&released, &value),
                           spl_value_integer(list.get(), &number),
                           spl_value_member(list.get(), 2, &value),
                           spl_value_slice(list.get(), 3, 1, &value),
                           spl_value_field(list.get(), 0, &value),
                           spl_cursor_fetch(list.get(), 1, &value),
                           spl_value_to_arrow_stream(nullptr, &released)}) {
    ASSERT_NE(error, nullptr);
    EXPECT_EQ(spl_error_get_kind(Failure(error).get()), SPL_MISUSED);
  }
  EXPECT_EQ(value, nullptr);
  EXPECT_EQ(other, nullptr);
}

TEST(Api, AnErrorNamesItsCell) {
  const Engine engine = open();
  spl_value* result = nullptr;
  const Failure error(spl_run(prepare(engine, "1\t=A1+nothing").get(), nullptr, 0, nullptr, &result));
  EXPECT_STREQ(spl_error_cell(error.get()), "B1");
  EXPECT_STREQ(spl_error_script(error.get()), "test");
}

TEST(Api, ACursorOutlivesItsEngineAndScript) {
  const Value cursor = run(prepare(open(), "=to(300000).cursor().select(~%100000==0)"));
  spl_value* rows = nullptr;
  EXPECT_EQ(message_of(spl_cursor_fetch(cursor.get(), 5, &rows)), "");
  EXPECT_EQ(text_of(Value(rows)), "[100000,200000,300000]");
}

TEST(Api, RecordsThatReferToEachOtherCrossAndAreFreed) {
  const Engine engine = open();
  const Value staff =
      run(prepare(engine, "=[{id:1,boss:2},{id:2,boss:1}].derive().keys(id)\n=A1.switch(boss,A1)"));
  EXPECT_EQ(text_of(run(prepare(engine, ">env(T,x)\n=x(1).boss.boss==x(1)"), staff.get())), "true");
  EXPECT_EQ(result_of(engine, ">T(2).id=7\n=T(1).boss.id"), "7");
  EXPECT_EQ(text_of(run(prepare(engine, "=x.(id)"), staff.get())), "[1,2]");
}

TEST(Api, ATableGoesOutAndInThroughArrow) {
  const Engine engine = open();
  const Value table = run(prepare(engine, R"(=to(3).new(~:k,"a long name, number "/~:s,[~,1]:l).cursor())"));
  ArrowArrayStream stream{};
  spl_value* again = nullptr;
  ASSERT_EQ(message_of(spl_value_to_arrow_stream(table.get(), &stream)), "");
  ASSERT_EQ(message_of(spl_new_from_arrow(&stream, &again)), "");
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_EQ(text_of(run(prepare(engine, "=x(3).array()"), Value(again).get())),
            "[3,a long name, number 3,[3,1]]");
}

TEST(Api, ThreadsChangeOneTableUnderALock) {
  const Engine engine = open();
  result_of(engine, ">env(log,create(n)),env(total,0)");
  const Script add = prepare(engine, ">lock(1)\n>log.insert(0,log.len()+1),env(total,total+1)\n>lock@u(1)");
  const Script read = prepare(engine, "=log.(n)==to(log.len())");
  on_threads(4, [&](int /*thread*/) {
    for (int i = 0; i < 100; ++i) {
      run(add);
      EXPECT_EQ(text_of(run(read)), "true");
    }
  });
  EXPECT_EQ(result_of(engine, "=[log.len(),log.sum(n),total]"), "[400,80200,400]");
}

TEST(Api, ChangesWithNoLockAreKeptOrRefusedButNeverLost) {
  const Engine engine = open();
  result_of(engine, ">env(log,create(n))");
  const Script add = prepare(engine, ">log.insert(0,1)");
  std::atomic<int> kept = 0;
  on_threads(4, [&](int /*thread*/) {
    for (int i = 0; i < 200; ++i) {
      spl_value* result = nullptr;
      const std::string message = message_of(spl_run(add.get(), nullptr, 0, nullptr, &result));
      spl_value_free(result);
      kept += message.empty() ? 1 : 0;
      EXPECT_TRUE(message.empty() || message.starts_with("another run changed")) << message;
    }
  });
  EXPECT_EQ(result_of(engine, "=log.sum(n)"), std::to_string(kept));
}

TEST(Api, OneRequestCancelsEveryRunThatHasIt) {
  const Engine engine = open();
  const Script endless = prepare(engine, "for\t=1");
  const Handle<spl_cancel, spl_cancel_free> cancel(spl_cancel_new());
  on_threads(3, [&](int thread) {
    if (thread == 2) return spl_cancel_request(cancel.get());
    spl_value* result = nullptr;
    const Failure error(spl_run(endless.get(), nullptr, 0, cancel.get(), &result));
    EXPECT_EQ(spl_error_get_kind(error.get()), SPL_CANCELLED);
  });
  EXPECT_EQ(result_of(engine, "=1+1"), "2");
}

TEST(Api, AHostFunctionIsReleasedWithItsEngine) {
  int calls = 0;
  const auto second = [](void* context, const spl_value* const* arguments, size_t count, spl_value** result) {
    ++*static_cast<int*>(context);
    return count == 2 ? spl_value_share(arguments[1], result) : spl_error_new("it takes two");
  };
  {
    const Engine engine = open();
    const auto release = [](void* context) { *static_cast<int*>(context) += 100; };
    EXPECT_EQ(message_of(spl_engine_register(engine.get(), "a.b", second, &calls, release)), "");
    EXPECT_EQ(result_of(engine, "=invoke(a.b,1,[2])"), "[2]");
    EXPECT_EQ(result_of(engine, "try\t=invoke(a.b)\n=A1"), "B1: it takes two");
  }
  EXPECT_EQ(calls, 102);
}

}  // namespace
