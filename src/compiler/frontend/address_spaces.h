// MSL's address spaces in Clang's type system.
//
// `thread` is Clang's default space, and `device`, `constant` and `threadgroup` are numbered spaces that it does not
// enclose. A generic space encloses all four; only the library and compiler-provided special members use it.
#pragma once

#include <clang/Basic/AddressSpaces.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace clang {
class Decl;
}  // namespace clang

namespace ingot::frontend {

constexpr unsigned constantSpaceNumber = 2;
constexpr unsigned threadgroupSpaceNumber = 3;

constexpr clang::LangAS numberedSpace(unsigned number) {
    return static_cast<clang::LangAS>(static_cast<unsigned>(clang::LangAS::FirstTargetAddressSpace) + number);
}

constexpr clang::LangAS threadSpace = clang::LangAS::Default;
constexpr clang::LangAS deviceSpace = numberedSpace(1);
constexpr clang::LangAS constantSpace = numberedSpace(constantSpaceNumber);
constexpr clang::LangAS threadgroupSpace = numberedSpace(threadgroupSpaceNumber);
constexpr clang::LangAS genericSpace = clang::LangAS::opencl_generic;

std::optional<clang::LangAS> spaceNamed(llvm::StringRef keyword);
const char* nameOfSpace(clang::LangAS space);

/// `thread` leaves no trace in a type, so the token rewriter records where the tokens on each side of it are.
using ThreadMarks = llvm::DenseSet<clang::SourceLocation>;

/// Lets a defaulted constructor or assignment work in every address space. Leaves other declarations alone.
void makeSpecialMemberGeneric(const clang::Decl& member);

}  // namespace ingot::frontend
