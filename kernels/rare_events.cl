// sample_rare_events: importance samples for the p-values that counting cannot reach.
//
// Work      An item per (event, sample); a launch takes `count` of them, from `first`.
// Writes    logs[event][sample]
// Memory    Scratch for the largest set: hits[hit][item], or hits[item][hit] on a CPU device.
// Matches   sample_rare_event() on the host, which is the same source.

__kernel void sample_rare_events(u64 first, u32 count, u32 first_sample, u32 samples, u32 largest,
                                 __global const RareEvent* events, __global const double* weights,
                                 __global const WeightBand* bands, __global const Tilt* tilts,
                                 __global u32* hits, __global double* logs) {
  const u32 item = get_global_id(0);
  if (item >= count) return;
  const u64 index = first + item;
  logs[index] =
      sample_rare_event(events[index / samples], first_sample + index % samples, weights, bands,
                        tilts, hits + (SOLO ? (u64)item * largest : item), SOLO ? 1 : count);
}
