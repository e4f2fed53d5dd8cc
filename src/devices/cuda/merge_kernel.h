// `SeparateMemory::merge` as PTX, since it must work where no compiler is installed.
#pragma once

#include <cstdint>

namespace ingot::devices::cuda {

constexpr const char* mergeEntry = "ingot_merge";
constexpr std::uint32_t mergeBlockThreads = 256;

// Each thread compares 16 bytes. A warp that finds a difference then goes over its 512 bytes again, a byte to a lane,
// so that the bytes of one store are neighbours and cross the bus together. Each byte is read once for both stores.
constexpr const char* mergePtx = R"(
.version 7.0
.target sm_70
.address_size 64

.visible .entry ingot_merge(.param .u64 toParameter, .param .u64 fromParameter, .param .u64 twinParameter,
                            .param .u64 lengthParameter) {
    .reg .pred inside, differs;
    .reg .b16 new, old;
    .reg .b32 block, thread, lane;
    .reg .b64 to, from, twin, length, at, stop, wide, address, a<2>, b<2>;

    ld.param.u64 to, [toParameter];
    ld.param.u64 from, [fromParameter];
    ld.param.u64 twin, [twinParameter];
    ld.param.u64 length, [lengthParameter];
    mov.u32 block, %ctaid.x;
    mov.u32 thread, %tid.x;
    mul.wide.u32 at, block, 4096;
    mad.wide.u32 at, thread, 16, at;

    mov.pred differs, 0;
    setp.lt.u64 inside, at, length;
    @!inside bra vote;
    add.u64 address, from, at;
    ld.global.v2.u64 {a0, a1}, [address];
    add.u64 address, twin, at;
    ld.global.v2.u64 {b0, b1}, [address];
    setp.ne.u64 differs, a0, b0;
    setp.ne.or.u64 differs, a1, b1, differs;
vote:
    vote.sync.any.pred differs, differs, 0xffffffff;
    @!differs ret;

    and.b64 at, at, -512;
    add.u64 stop, at, 512;
    min.u64 stop, stop, length;
    and.b32 lane, thread, 31;
    cvt.u64.u32 wide, lane;
    add.u64 at, at, wide;
next:
    setp.lt.u64 inside, at, stop;
    @!inside ret;
    add.u64 address, from, at;
    ld.global.u8 new, [address];
    add.u64 address, twin, at;
    ld.global.u8 old, [address];
    setp.ne.u16 differs, new, old;
    @differs st.global.u8 [address], new;
    add.u64 address, to, at;
    @differs st.global.u8 [address], new;
    add.u64 at, at, 32;
    bra next;
}
)";

}  // namespace ingot::devices::cuda
