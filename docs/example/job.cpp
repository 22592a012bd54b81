// Tests the sets of a.gmt in a.rnk, writes the folder "job", and draws a figure there.
#include <iostream>
#include <permsea/job.hpp>

int main() {
  const permsea::Arguments flags = {{"ranks", {"a.rnk"}}, {"sets", {"a.gmt"}}, {"out", {"job"}}};
  permsea::Job job;
  try {
    const permsea::Finished finished = job.run("preranked", flags, {}, "my program");
    for (const auto& file : job.report("job", {{"figure", {"dot"}}, {"format", {"pdf"}}}))
      std::cout << file.string() << '\n';
  } catch (const permsea::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
