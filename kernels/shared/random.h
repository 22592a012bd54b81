// Random bits as a pure function of (seed, purpose, index, position): Philox4x32-10, from Salmon
// et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).

#define FOR_GENE_SETS 0U
#define FOR_LABELS 1U
#define FOR_TILTED_SETS 2U
#define FOR_ROTATIONS 14U
#define FOR_EXCESS 15U
#define FOR_CELLS 16U
#define FOR_GENE_ORDER 17U
#define NO_DRAW 0xffffffffU

typedef struct {
  u32 word[4];
} RandomBlock;

SHARED RandomBlock philox(u64 seed, u32 block, u32 purpose, u64 index) {
  RandomBlock x = {{block, purpose, (u32)index, (u32)(index >> 32)}};
  u32 key_low = (u32)seed;
  u32 key_high = (u32)(seed >> 32);
#pragma GCC unroll 10
  for (int step = 0; step < 10; ++step) {
    const u64 a = (u64)0xD2511F53U * x.word[0];
    const u64 b = (u64)0xCD9E8D57U * x.word[2];
    x.word[0] = (u32)(b >> 32) ^ x.word[1] ^ key_low;
    x.word[1] = (u32)b;
    x.word[2] = (u32)(a >> 32) ^ x.word[3] ^ key_high;
    x.word[3] = (u32)a;
    key_low += 0x9E3779B9U;
    key_high += 0xBB67AE85U;
  }
  return x;
}

// A uniform integer below `bound`, or NO_DRAW for the few words that would bias it (Lemire 2019).
SHARED u32 bounded_draw(u32 word, u32 bound) {
  const u64 product = (u64)word * bound;
  if ((u32)product < bound && (u32)product < (0U - bound) % bound) return NO_DRAW;
  return (u32)(product >> 32);
}

// The words of blocks 0, 1, 2, ... in order.
typedef struct {
  u64 seed;
  u64 index;
  u32 purpose;
  u32 used;
  RandomBlock block;
} RandomStream;

SHARED RandomStream open_stream(u64 seed, u32 purpose, u64 index) {
  const RandomStream stream = {seed, index, purpose, 0, {{0, 0, 0, 0}}};
  return stream;
}

SHARED u32 next_word(RandomStream* stream) {
  if (stream->used % 4 == 0) {
    stream->block = philox(stream->seed, stream->used / 4, stream->purpose, stream->index);
  }
  ++stream->used;
  const u32 word = stream->block.word[0];
  for (int i = 0; i < 3; ++i) stream->block.word[i] = stream->block.word[i + 1];
  return word;
}

SHARED u32 next_below(RandomStream* stream, u32 bound) {
  u32 draw = NO_DRAW;
  while (draw == NO_DRAW) draw = bounded_draw(next_word(stream), bound);
  return draw;
}

// Uniform in (0, 1).
SHARED double next_fraction(RandomStream* stream) {
  return (next_word(stream) + 0.5) * (1.0 / 4294967296.0);
}
