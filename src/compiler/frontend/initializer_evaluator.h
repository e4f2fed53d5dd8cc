// Runs the initializers of program-scope variables at compile time.
//
// They may read function constants and call any function, so Clang cannot fold them, and LLVM's own evaluator gives up
// at the first loop.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace llvm {
class CallBase;
class Constant;
class DataLayout;
class Function;
class GlobalVariable;
class Instruction;
class Module;
class Type;
class Value;
}  // namespace llvm

namespace ingot::frontend {

class InitializerEvaluator {
public:
    explicit InitializerEvaluator(llvm::Module& module);
    ~InitializerEvaluator();

    /// Gives `variable` these bytes, and zeros after them.
    void set(llvm::GlobalVariable& variable, llvm::ArrayRef<std::uint8_t> bytes);

    /// Throws a compile error, with the source line, for code that cannot run at compile time.
    void runInitializers();

    /// Makes what each global now holds its initializer.
    void commit();

private:
    struct Memory {
        std::vector<std::uint8_t> bytes;
        std::map<std::uint64_t, llvm::Constant*> pointers;  ///< By offset.
        bool changed = false;
    };
    struct Place {
        Memory* memory;
        std::uint64_t offset;
    };
    using Frame = llvm::DenseMap<const llvm::Value*, llvm::Constant*>;

    void initializeOnce(llvm::GlobalVariable& variable);
    llvm::Constant* call(llvm::Function& function, llvm::ArrayRef<llvm::Constant*> arguments);
    llvm::Constant* execute(llvm::Instruction& instruction, llvm::ArrayRef<llvm::Constant*> operands);
    llvm::Constant* executeCall(llvm::CallBase& site, llvm::ArrayRef<llvm::Constant*> operands);
    llvm::Constant* allocate(llvm::Type* type);
    Memory& memoryOf(llvm::GlobalVariable& variable);
    Place locate(llvm::Constant* pointer, std::uint64_t size);
    llvm::Constant* load(Place place, llvm::Type* type);
    void store(Place place, llvm::Constant* value);
    static void clear(Place place, std::uint64_t size);
    static void copy(Place to, Place from, std::uint64_t size);
    [[noreturn]] void refuse(const std::string& reason) const;

    llvm::Module& module_;
    const llvm::DataLayout& layout_;
    llvm::MapVector<llvm::GlobalVariable*, std::unique_ptr<Memory>> memories_;
    std::vector<llvm::GlobalVariable*> locals_;
    std::vector<const llvm::Instruction*> callStack_;
    std::uint64_t steps_ = 0;
};

}  // namespace ingot::frontend
