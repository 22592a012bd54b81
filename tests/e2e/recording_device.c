// Preloaded into permsea by test_amd.py. The device poses as an AMD GPU, and writes the text of
// each program to the folder that RECORD names. It builds and runs nothing, so a run ends at its
// self-check, which has by then launched every kernel that the run needs. Its clock says
// that doubles take COST_OF_DOUBLES times as long as floats.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* written) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, written);
  if (name == CL_DEVICE_TYPE) *(cl_device_type*)value = CL_DEVICE_TYPE_GPU;
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) *(size_t*)value = 256;
  if (name == CL_DEVICE_LOCAL_MEM_SIZE) *(cl_ulong*)value = 65536;
  return status;
}

static char* text_of(cl_program program) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  char* text = malloc(size);
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, NULL);
  return text;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  char path[4096];
  snprintf(path, sizeof path, "%s/XXXXXX.cl", getenv("RECORD"));
  char* text = text_of(program);
  FILE* file = fdopen(mkstemps(path, 3), "w");
  fprintf(file, "// %s\n%s", options, text);
  free(text);
  return fclose(file) == 0 ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t size, void* value, size_t* written) {
  if (written != NULL) *written = 0;
  return CL_SUCCESS;
}

// A kernel is nothing but the number of its parameters, and a bit that marks the probe.
enum { probe_bit = 256 };
static cl_uint probing_doubles;

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  char head[256];
  snprintf(head, sizeof head, "%s(", name);
  char* text = text_of(program);
  uintptr_t parameters = 1;
  for (const char* at = strstr(text, head); *at != '{'; ++at) parameters += *at == ',';
  free(text);
  *status = CL_SUCCESS;
  return (cl_kernel)(parameters | (strcmp(name, "probe_arithmetic") == 0 ? probe_bit : 0));
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t size, void* value,
                       size_t* written) {
  *(cl_uint*)value = (cl_uint)((uintptr_t)kernel % probe_bit);
  return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index == 0 && (uintptr_t)kernel & probe_bit) probing_doubles = *(const cl_uint*)value;
  return CL_SUCCESS;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void* value,
                               size_t* written) {
  const cl_ulong cost = probing_doubles ? strtoul(getenv("COST_OF_DOUBLES"), NULL, 10) : 1;
  *(cl_ulong*)value = name == CL_PROFILING_COMMAND_END ? 1000 * cost : 0;
  return CL_SUCCESS;
}

cl_int clRetainKernel(cl_kernel kernel) { return CL_SUCCESS; }
cl_int clReleaseKernel(cl_kernel kernel) { return CL_SUCCESS; }

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait_for, cl_event* event) {
  if (local[0] * local[1] > 256) return CL_INVALID_WORK_GROUP_SIZE;
  return clEnqueueMarkerWithWaitList(queue, waits, wait_for, event);
}
