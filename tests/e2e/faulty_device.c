// Preloaded into permsea by test_devices.py, to make an OpenCL device misbehave as FAULT says:
//
//   midway    launches fail once results have been fetched three times, the self-check's included
//   refining  launches of the kernel that samples rare events fail
//   wrong     every buffer comes back with one bit flipped
//   gpu       the device claims to be a GPU, and no program builds on it
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static int fetches = 0;
static int fetching = 0;

static int fault_is(const char* name) { return strcmp(getenv("FAULT"), name) == 0; }

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_for, cl_event* event) {
  char name[256] = "";
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  fetching = 0;
  if ((fault_is("midway") && fetches >= 3) || (fault_is("refining") && strstr(name, "rare"))) {
    return CL_OUT_OF_RESOURCES;
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                      wait_for, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* to, cl_uint waits, const cl_event* wait_for,
                           cl_event* event) {
  (void)blocking;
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
  if (fault_is("gpu") && name == CL_DEVICE_TYPE && value != NULL) {
    *(cl_device_type*)value = CL_DEVICE_TYPE_GPU;
  }
  return status;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  if (fault_is("gpu")) options = "-Dreturn=misspelt";
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}
