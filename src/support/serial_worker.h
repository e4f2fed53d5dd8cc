// Runs tasks one after another, on a thread that exists only while there are some.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace ingot {

class SerialWorker {
public:
    /// Tasks that are already posted run even if this object is destroyed.
    void post(std::function<void()> task);
    [[nodiscard]] bool isCurrentThread() const;

private:
    struct State {
        std::mutex mutex;
        std::condition_variable posted;
        std::deque<std::function<void()>> tasks;
        bool running = false;
    };

    static void drain(State& state);

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace ingot
