// The first morsels of a source, which keeps the others.
#pragma once

#include <functional>

#include "data/stream.h"

namespace spl {

class LeadingMorsels final : public Source {
 public:
  // `wants_more` is asked before each morsel, by one thread at a time.
  LeadingMorsels(Source& source, std::function<bool()> wants_more)
      : source_(source), wants_more_(std::move(wants_more)) {}

  [[nodiscard]] Ref<Schema> schema() const override { return source_.schema(); }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override {
    return std::make_unique<Rows>(source_.open(wanted), wants_more_);
  }

 private:
  struct Rows final : Reader {
    Rows(std::unique_ptr<Reader> all, const std::function<bool()>& wants_more)
        : all(std::move(all)), wants_more(wants_more) {}
    bool claim() override { return wants_more() && all->claim(); }
    bool next(Batch& batch) override { return all->next(batch); }

    std::unique_ptr<Reader> all;
    const std::function<bool()>& wants_more;
  };

  Source& source_;
  std::function<bool()> wants_more_;
};

}  // namespace spl
