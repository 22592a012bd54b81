// Preloaded into permsea by the tests of devices, to make an OpenCL device misbehave as FAULT says:
//
//   midway    launches fail once results have been fetched three times, the self-check's included
//   refining  launches of the kernel that samples rare events fail
//   wrong     every buffer comes back with one bit flipped
//   gpu       the device claims to be a GPU, and no program builds on it
//   hang      as midway, but a wait never ends, and nor does the driver's exit handler
//   late      the first wait after the self-check takes four seconds
//   listing   the list of platforms never comes
//   closing   the device works, but a queue cannot be closed
//   sluggish  it is slow to build and to answer, and then suspends the process
//   slow      it takes 20 times as long as PoCL, and says at exit how long it slept
//
// With AS_GPU set, the device claims to be a GPU whatever its fault.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static int fetches = 0;
static int fetching = 0;
static _Atomic int reads_begun = 0;
static _Atomic int builds_begun = 0;
static _Atomic int hung = 0;
static double slept = 0;
static const double slowness = 20;

static int fault_is(const char* name) { return strcmp(getenv("FAULT"), name) == 0; }

static void hang(void) {
  fputs("stand-in: hanging\n", stderr);
  for (;;) pause();
}

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

__attribute__((destructor)) static void unload(void) {
  if (hung && fault_is("hang")) hang();
  if (slept > 0) fprintf(stderr, "stand-in: slept %f s\n", slept);
}

cl_int clGetPlatformIDs(cl_uint most, cl_platform_id* platforms, cl_uint* count) {
  if (fault_is("listing")) hang();
  return REAL(clGetPlatformIDs)(most, platforms, count);
}

cl_int clFinish(cl_command_queue queue) {
  if (fault_is("closing")) hang();
  return REAL(clFinish)(queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  if (fault_is("hang") && fetches >= 3) {
    hung = 1;
    hang();
  }
  if (fault_is("late") && fetches >= 1 && hung++ == 0) {
    usleep(4000000);
    fputs("stand-in: awake\n", stderr);
  }
  return REAL(clWaitForEvents)(count, events);
}

// The slow GPU's launches take a multiple of PoCL's processor time, which does not depend on what
// else the machine is doing. That time is kept beside each event.
static struct {
  cl_event event;
  cl_ulong ns;
} launches[256];
static unsigned launched = 0;

static void take_long(cl_command_queue queue, cl_event event, double began) {
  REAL(clFinish)(queue);
  const double worked = processor_seconds() - began;
  usleep((useconds_t)(1e6 * (slowness - 1) * worked));
  slept += (slowness - 1) * worked;
  launches[launched % 256].event = event;
  launches[launched++ % 256].ns = (cl_ulong)(1e9 * slowness * worked);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void* value,
                               size_t* written) {
  for (unsigned i = launched; i > 0 && launched - i < 256; --i) {
    if (launches[(i - 1) % 256].event != event) continue;
    *(cl_ulong*)value = name == CL_PROFILING_COMMAND_END ? launches[(i - 1) % 256].ns : 0;
    return CL_SUCCESS;
  }
  return REAL(clGetEventProfilingInfo)(event, name, size, value, written);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_for, cl_event* event) {
  char name[256] = "";
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  fetching = 0;
  if ((fault_is("midway") && fetches >= 3) || (fault_is("refining") && strstr(name, "rare"))) {
    return CL_OUT_OF_RESOURCES;
  }
  const double began = processor_seconds();
  const cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                     local, waits, wait_for, event);
  if (fault_is("slow")) take_long(queue, *event, began);
  return status;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* to, cl_uint waits, const cl_event* wait_for,
                           cl_event* event) {
  (void)blocking;
  if (fault_is("sluggish") && reads_begun++ < 4) {
    if (reads_begun == 4) raise(SIGSTOP);
    usleep(700000);
  }
  const cl_int status =
      REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, offset, size, to, waits, wait_for, event);
  fetches += !fetching;
  fetching = 1;
  if (fault_is("wrong")) *(char*)to ^= 1;
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* written) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, written);
  const int is_gpu = fault_is("gpu") || getenv("AS_GPU") != NULL;
  if (is_gpu && name == CL_DEVICE_TYPE && value != NULL) {
    *(cl_device_type*)value = CL_DEVICE_TYPE_GPU;
  }
  return status;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  if (fault_is("gpu")) options = "-Dreturn=misspelt";
  if (fault_is("sluggish") && builds_begun++ == 0) usleep(2500000);
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}
