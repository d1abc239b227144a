// The C API's exchange of tables through Arrow.
#include <cerrno>
#include <deque>

#include "api/handles.h"
#include "connectors/arrow/arrow_columns.h"
#include "exec/cursor.h"
#include "expr/field_list.h"

using namespace spl;
using namespace spl::api;

namespace {

// The rows of a sequence or cursor, a piece at a time.
class ExportedRows {
 public:
  explicit ExportedRows(const spl_value& value) : source_(value.held()) {
    if (source_.value.as_object<Cursor>() != nullptr) {
      look_ahead();
    } else if (source_.value.is(Type::Sequence)) {
      add(std::exchange(source_, {}));
    } else {
      throw UsageError(
          fmt::format("expected a table, a sequence or a cursor, not {}", describe(value.value())));
    }
  }

  static void attach(std::unique_ptr<ExportedRows> rows, ArrowArrayStream& stream) {
    stream = {
        .get_schema =
            [](ArrowArrayStream* self, ArrowSchema* type) {
              return of(self).attempt([&] { of(self).describe_to(*type); });
            },
        .get_next = [](ArrowArrayStream* self,
                       ArrowArray* array) { return of(self).attempt([&] { of(self).next(*array); }); },
        .get_last_error = [](ArrowArrayStream* self) { return spl_error_message(of(self).error_.get()); },
        .release =
            [](ArrowArrayStream* self) {
              delete &of(self);
              self->release = nullptr;
            },
        .private_data = rows.release()};
  }

 private:
  static constexpr size_t kFetchedRows = 8192;  // A scan's batch, which then needs no copying.
  static constexpr size_t kPieceRows = size_t{1} << 20;

  struct Piece {
    HostValue whole;
    Column records;
  };

  static ExportedRows& of(ArrowArrayStream* stream) {
    return *static_cast<ExportedRows*>(stream->private_data);
  }

  template <class Work>
  int attempt(Work work) {
    if (!error_) error_.reset(guarded(work));
    return error_ ? EIO : 0;
  }

  static bool has_untyped_field(const ArrowLayout& layout) {
    return layout.type == Type::Null || std::ranges::any_of(layout.children, has_untyped_field);
  }

  static void widen_ints(ArrowLayout& layout) {
    if (layout.type == Type::Int) layout.type = Type::Long;
    std::ranges::for_each(layout.children, widen_ints);
  }

  // A stream's types are fixed before its first rows, and a cursor's may yet widen.
  void look_ahead() {
    constexpr size_t kLeast = (size_t{1} << 19) / kFetchedRows;
    constexpr size_t kFurthest = 8 * kLeast;
    while (fetch() && pieces_.size() < (has_untyped_field(layout_) ? kFurthest : kLeast)) {
    }
    widen_ints(layout_);
  }

  bool fetch() {
    if (source_.value.is_null()) return false;
    const size_t count = add(source_.fetch(kFetchedRows));
    if (count == 0) source_ = {};
    return count > 0;
  }

  size_t add(const HostValue& rows) {
    const Column& members = rows.value.as_sequence().members();
    const Schema* schema = spl_value(rows).schema();
    if (members.size() == 0 && !layout_.children.empty()) return 0;
    const auto shown = make<Schema>(schema != nullptr ? schema->names() : std::vector{Symbol("value")});
    if (layout_.children.empty()) {
      for (const Symbol name : shown->names()) layout_.children.push_back({name.text()});
    }
    for (size_t begin = 0; begin < members.size(); begin += kPieceRows) {
      const Column slice = members.slice(begin, std::min(kPieceRows, members.size() - begin));
      const Ref<Store> store =
          store_of(shown, schema != nullptr ? fields_of(slice, *shown) : std::vector{slice}, slice.size());
      layout_.admit(pieces_.emplace_back(Piece{rows, Column::records(store, 0, slice.size())}).records);
    }
    return members.size();
  }

  void describe_to(ArrowSchema& type) const {
    ArrowData empty;
    to_arrow(layout_, Column(), type, empty.array);
  }

  void next(ArrowArray& array) {
    const ArrowLayout declared = layout_;
    if (pieces_.empty() && !fetch()) {
      array = {};
      return;
    }
    if (layout_ != declared) {
      const auto changed = std::ranges::mismatch(layout_.children, declared.children).in1;
      throw Error(fmt::format("field {} changes its type after the first rows of this cursor", changed->name),
                  "Fetch the cursor in the script, or convert the field to one type.");
    }
    ArrowData piece;
    to_arrow(layout_, pieces_.front().records, piece.type, piece.array);
    array = std::exchange(piece.array, {});
    pieces_.pop_front();
  }

  HostValue source_;  // The cursor, until it has ended.
  ArrowLayout layout_{.type = Type::Record};
  std::deque<Piece> pieces_;
  Failure error_;
};

}  // namespace

spl_error* spl_new_from_arrow(ArrowArrayStream* stream, spl_value** value) {
  return guarded([&] {
    if (given(stream).release == nullptr) throw UsageError("this Arrow stream has been released");
    auto table = std::make_shared<ArrowTable>(*stream);
    spl_value*& place = given(value);
    place = new spl_value(std::move(table));
  });
}

spl_error* spl_value_to_arrow_stream(const spl_value* value, ArrowArrayStream* stream) {
  return guarded([&] {
    ArrowArrayStream& place = given(stream);
    ExportedRows::attach(std::make_unique<ExportedRows>(given(value)), place);
  });
}

spl_error* spl_value_to_arrow(const spl_value* value, ArrowSchema* type, ArrowArray* array) {
  return guarded([&] {
    ArrowSchema& type_place = given(type);
    ArrowArray& array_place = given(array);
    if (!given(value).value().is(Type::Sequence))
      throw UsageError(fmt::format("expected a sequence, not {}", describe(value->value())));
    const Column& members = value->value().as_sequence().members();
    ArrowLayout layout{"value"};
    layout.admit(members);
    ArrowData made;
    to_arrow(layout, members, made.type, made.array);
    type_place = std::exchange(made.type, {});
    array_place = std::exchange(made.array, {});
  });
}
