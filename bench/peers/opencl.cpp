#include "peers/opencl.h"

#include "common/metal.h"

#include <CL/cl.h>

#include <stdexcept>

namespace ingot::bench {
namespace {

void require(cl_int status) {
    if (status != CL_SUCCESS) throw std::runtime_error("OpenCL reports error " + std::to_string(status));
}

template <class T>
std::shared_ptr<T> own(T* handle, cl_int (*release)(T*)) {
    if (handle == nullptr) throw std::runtime_error("OpenCL could not create an object");
    return {handle, release};
}

double eventSeconds(cl_event event) {
    std::array<cl_ulong, 2> nanoseconds{};
    require(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(cl_ulong), &nanoseconds[0], nullptr));
    require(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &nanoseconds[1], nullptr));
    clReleaseEvent(event);
    return static_cast<double>(nanoseconds[1] - nanoseconds[0]) * 1e-9;
}

}  // namespace

struct OpenCl::State {
    Clock clock;
    cl_device_id device = nullptr;
    std::shared_ptr<_cl_context> context;
    std::shared_ptr<_cl_command_queue> queue;
    std::array<std::shared_ptr<_cl_program>, 2> programs;
};

OpenCl::OpenCl(Clock clock) : state_(std::make_unique<State>(clock)) {
    auto& [timing, device, context, queue, programs] = *state_;
    cl_platform_id platform = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS)
        throw std::runtime_error("there is no OpenCL platform; install PoCL");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    context = own(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext);
    queue = own(
        clCreateCommandQueue(context.get(), device, clock == Clock::Kernel ? CL_QUEUE_PROFILING_ENABLE : 0, nullptr),
        clReleaseCommandQueue);

    const std::string source = readShader("kernels.cl");
    const char* text = source.c_str();
    for (const bool tuned : {false, true}) {
        programs[tuned] = own(clCreateProgramWithSource(context.get(), 1, &text, nullptr, nullptr), clReleaseProgram);
        const std::string options = std::string("-cl-std=CL3.0 -cl-fast-relaxed-math") + (tuned ? " -DTUNED" : "");
        require(clBuildProgram(programs[tuned].get(), 1, &device, options.c_str(), nullptr, nullptr));
    }
}

OpenCl::~OpenCl() = default;

std::string OpenCl::name() const {
    std::array<char, 256> version{};
    require(clGetDeviceInfo(state_->device, CL_DRIVER_VERSION, version.size(), version.data(), nullptr));
    return std::string("PoCL ") + version.data();
}

Trial OpenCl::trial(const std::string& kernel, bool tuned, const Problem& problem, std::size_t bytes,
                    const Launch& launch) const {
    cl_kernel created = clCreateKernel(state_->programs[tuned].get(), kernel.c_str(), nullptr);
    if (created == nullptr) return {};

    std::vector<std::shared_ptr<_cl_mem>> buffers;
    for (float* array : {problem.out, problem.a, problem.b}) {
        cl_mem buffer = clCreateBuffer(state_->context.get(), CL_MEM_USE_HOST_PTR, bytes, array, nullptr);
        require(clSetKernelArg(created, buffers.size(), sizeof(cl_mem), &buffer));
        buffers.push_back(own(buffer, clReleaseMemObject));
    }
    require(clSetKernelArg(created, 3, sizeof problem.n, &problem.n));
    require(clSetKernelArg(created, 4, sizeof problem.k, &problem.k));

    return [code = own(created, clReleaseKernel), buffers, launch, queue = state_->queue,
            timed = state_->clock == Clock::Kernel] {
        cl_event event = nullptr;
        require(clEnqueueNDRangeKernel(queue.get(), code.get(), 2, nullptr, launch.threads.data(), launch.group.data(),
                                       0, nullptr, timed ? &event : nullptr));
        require(clFinish(queue.get()));
        return timed ? eventSeconds(event) : 0;
    };
}

}  // namespace ingot::bench
