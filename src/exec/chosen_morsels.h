// Some of the morsels of a source.
#pragma once

#include <functional>

#include "data/stream.h"

namespace spl {

enum class Choice : uint8_t {
  Take,
  Skip,
  Stop,  // The source keeps the morsel, and those after it.
};

class ChosenMorsels final : public Source {
 public:
  // `choose` is asked before each morsel, by one thread at a time.
  ChosenMorsels(Source& source, std::function<Choice()> choose)
      : source_(source), choose_(std::move(choose)) {}

  [[nodiscard]] Ref<Schema> schema() const override { return source_.schema(); }
  std::unique_ptr<Reader> open(const FieldSet& wanted) override {
    return std::make_unique<Rows>(source_.open(wanted), choose_);
  }

 private:
  struct Rows final : Reader {
    Rows(std::unique_ptr<Reader> all, const std::function<Choice()>& choose)
        : all(std::move(all)), choose(choose) {}
    bool claim() override {
      while (true) {
        const Choice choice = choose();
        if (choice == Choice::Stop || !all->claim()) return false;
        if (choice == Choice::Take) return true;
      }
    }
    bool next(Batch& batch) override { return all->next(batch); }

    std::unique_ptr<Reader> all;
    const std::function<Choice()>& choose;
  };

  Source& source_;
  std::function<Choice()> choose_;
};

}  // namespace spl
