#include <numeric>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/pipe.h"
#include "support/device.h"

namespace belay::test {
namespace {

using namespace AscendC;

template <typename T>
uint32_t addressOf(const LocalTensor<T>& tensor) {
    return static_cast<uint32_t>(tensor.GetPhyAddr());
}

TEST(Queue, CarriesTilesInOrderThroughTwoBuffers) {
    for (const Arch arch : kArchs) {
        Device device(arch);
        std::vector<int32_t> values(7 * 24);
        std::iota(values.begin(), values.end(), 5);
        const auto x = device.upload(values);
        const auto y = device.upload(std::vector<int32_t>(values.size()));
        ASSERT_TRUE(device.runs([&] {
            TPipe pipe;
            TQueBind<TPosition::VECIN, TPosition::VECOUT, 2> queue;
            pipe.InitBuffer(queue, 2, 24 * sizeof(int32_t));
            for (uint32_t tile = 0; tile <= 7; ++tile) {
                if (tile < 7) {
                    LocalTensor<int32_t> in = queue.AllocTensor<int32_t>();
                    DataCopy(in, x[tile * 24], 24);
                    in.SetUserTag(static_cast<TTagType>(tile));
                    queue.EnQue(in);
                }
                if (tile == 0) continue;
                LocalTensor<int32_t> out = queue.DeQue<int32_t>();
                DataCopy(y[out.GetUserTag() * 24], out, 24);
                queue.FreeTensor(out);
            }
            EXPECT_FALSE(queue.HasTensorInQue());
        }));
        EXPECT_EQ(Device::download(y), values);
    }
}

TEST(Pipe, PacksBuffersOnBlockBoundaries) {
    EXPECT_TRUE(Device().runs([] {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        TBuf<TPosition::VECCALC> plain;
        pipe.InitBuffer(queue, 2, 33);
        pipe.InitBuffer(plain, 100);
        EXPECT_EQ(addressOf(queue.AllocTensor<half>()), 0U);
        EXPECT_EQ(addressOf(queue.AllocTensor<half>()), 64U);
        EXPECT_FALSE(queue.HasIdleBuffer());
        EXPECT_EQ(plain.Get<float>().GetSize(), 32U);
        EXPECT_EQ(addressOf(plain.GetWithOffset<float>(4, 32)), 160U);
        LocalTensor<float> rest;
        PopStackBuffer<float, TPosition::LCM>(rest);
        EXPECT_EQ(addressOf(rest), 256U);
        pipe.Reset();
        pipe.InitBuffer(plain, 32);
        EXPECT_EQ(addressOf(plain.Get<float>()), 0U);
    }));
}

TEST(Pipe, LetsPoolsShareMemory) {
    EXPECT_TRUE(Device().runs([] {
        TPipe pipe;
        TBuf<> before, a, b, c;
        TBufPool<TPosition::VECCALC> first, second, inner;
        pipe.InitBuffer(before, 512);
        pipe.InitBufPool(first, 1024);
        pipe.InitBufPool(second, 1024, first);
        first.InitBuffer(a, 96);
        first.InitBufPool(inner, 256);
        inner.InitBuffer(b, 32);
        second.InitBuffer(c, 32);
        EXPECT_EQ(addressOf(a.Get<float>()), 512U);
        EXPECT_EQ(addressOf(b.Get<float>()), 608U);
        EXPECT_EQ(addressOf(c.Get<float>()), 512U);
    }));
}

TEST(Pipe, ReservesEventIdsOnlyWhenAsked) {
    EXPECT_TRUE(Device().runs([] {
        TPipe pipe;
        EXPECT_EQ(GetTPipePtr(), &pipe);
        EXPECT_EQ(pipe.FetchEventID(HardEvent::V_S), 0);
        EXPECT_EQ(pipe.AllocEventID<HardEvent::V_S>(), 0);
        EXPECT_EQ(pipe.AllocEventID<HardEvent::V_S>(), 1);
        pipe.ReleaseEventID<HardEvent::V_S>(0);
        EXPECT_EQ(pipe.FetchEventID<HardEvent::V_S>(), 0);
    }));
    EXPECT_TRUE(Device(Arch::Dav2201, KernelType::Cube).runs([] {
        TPipe pipe;
        EXPECT_EQ(pipe.FetchEventID(HardEvent::M_MTE1), 3);
    }));
}

TEST(Pipe, RefusesWhatItCannotAddressOrOrder) {
    const auto take = [](uint32_t bytes) {
        return [bytes] {
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, bytes);
        };
    };
    EXPECT_TRUE(Device().runs(take(192 * 1024)));
    EXPECT_TRUE(Device().runs(take(192 * 1024 + 1)));
    EXPECT_TRUE(Device().faults(Kind::Capacity, "needs 4294967296 bytes", take(UINT32_MAX)));
    EXPECT_TRUE(Device(Arch::Dav3510).runs(take(248 * 1024)));
    EXPECT_TRUE(Device().faults(Kind::Capacity, "V_MTE2 event, and all 8 are in use", [] {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, 9, 32);
        for (int i = 0; i < 9; ++i) queue.FreeTensor(queue.AllocTensor<float>());
    }));
    EXPECT_TRUE(Device().faults(Kind::Deadlock, "all 1 buffers", [] {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, 1, 32);
        queue.AllocTensor<float>();
        queue.AllocTensor<float>();
    }));
    EXPECT_TRUE(
        Device().faults(Kind::BadParameter, "no buffers", [] { TQue<TPosition::VECIN, 1>().AllocTensor<float>(); }));
}

TEST(Allocator, PlacesStaticTensorsEndToEnd) {
    LocalMemAllocator<Hardware::L1> allocator;
    EXPECT_EQ((allocator.Alloc<TPosition::B1, half, 48>().address_.bufferAddr), 0U);
    EXPECT_EQ(allocator.Alloc<int4b_t>(128).address_.bufferAddr, 96U);
    EXPECT_EQ(allocator.GetCurAddr(), 160U);
}

}  // namespace
}  // namespace belay::test
