// Mutexes that a forked child finds unlocked, over data that no thread was changing.
#pragma once

#include <mutex>
#include <new>

namespace belay::os {

class HeldAcrossFork {
public:
    HeldAcrossFork(const HeldAcrossFork&) = delete;
    HeldAcrossFork& operator=(const HeldAcrossFork&) = delete;

    // The three steps of pthread_atfork.
    static void lockAll();
    static void unlockAll();
    static void renewAll();

protected:
    HeldAcrossFork() = default;
    ~HeldAcrossFork() = default;

    void enlist();
    void delist();

private:
    static bool tryLockAll();
    virtual bool take() = 0;
    virtual void give() = 0;
    virtual void renew() = 0;

    HeldAcrossFork* next_ = nullptr;
    HeldAcrossFork** link_ = nullptr;  // the pointer to this one
};

// For a mutex that outlives a launch. It has no place in a lock order: all are taken at once, or none.
template <typename Mutex = std::mutex>
class ForkSafe final : public Mutex, private HeldAcrossFork {
public:
    ForkSafe() { enlist(); }
    ~ForkSafe() { delist(); }

private:
    bool take() override { return Mutex::try_lock(); }
    void give() override { Mutex::unlock(); }
    // The child's thread is not the one that locked it.
    void renew() override { new (static_cast<Mutex*>(this)) Mutex; }
};

}  // namespace belay::os
