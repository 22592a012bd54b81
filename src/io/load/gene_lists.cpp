// Loads the lists of `overlap`, and their background.

#include "io/text/gene_lists.hpp"
#include "core/repeated_notices.hpp"
#include "core/text.hpp"
#include "io/anndata/open.hpp"
#include "io/load/loader.hpp"
#include "io/text/background.hpp"

namespace permsea::io {

namespace {

/// The flags that name the lists' columns pass it by.
void load_background(Loader& loader, const ListInputs& inputs, const Vocabulary& wanted) {
  InputOptions how = loader.input;
  how.id_column = inputs.background_column;
  how.list_columns.clear();
  how.all_columns = false;
  Matrix& genes = loader.tables.expression;
  const auto read_file = [&](ByteStream& bytes) {
    genes.origin = bytes.name();
    if (bytes.holds_arrays()) {
      genes = detected_genes(open_anndata(open_arrays(bytes), how, wanted, loader.notices));
      drop_undetected({genes.origin, how, loader.notices}, inputs, genes.ids, genes.values);
    } else {
      loader.refuse_layer(bytes.name(), "background");
      const auto read = [&](TextFile& file) {
        genes.ids = read_background(file, inputs, wanted, loader.threads);
      };
      loader.read_as_text("background", bytes, loader.notices, read, &how);
    }
  };
  if (loader.held.expression) {
    genes = loader.held.expression({"background", how, loader.notices}, wanted);
    drop_undetected({genes.origin, how, loader.notices}, inputs, genes.ids, genes.values);
    loader.record_held("background", genes.origin);
  } else if (loader.held.background) {
    genes.origin = "background";
    genes.ids = std::move(*loader.held.background);
    resolve_joined_names({genes.origin, how, loader.notices}, genes.ids, wanted);
    loader.record_held("background", genes.origin);
  } else {
    try {
      loader.read_bytes("background", inputs.background, read_file);
    } catch (const InputError& error) {
      throw InputError(replaced(error.what(), "`id_column`", "`background_column`"), "");
    }
  }
}

}  // namespace

std::vector<ListTable> load_gene_lists(Loader& loader, const ListInputs& inputs,
                                       const Vocabulary& wanted) {
  load_background(loader, inputs, wanted);
  Vocabulary background(loader.options.match, &loader.tables.symbols);
  background.is_of_probes = wanted.is_of_probes;
  background.add_all(loader.tables.expression.ids);

  std::vector<ListTable> lists = std::move(loader.held.lists);
  for (ListTable& table : lists) {
    if (inputs.chooses_rows()) {
      throw InputError(
          table.origin + ": it is only names, so no rows can be chosen from it",
          "Pass the whole table, or leave out `max_padj`, `min_logfc` and `direction`.");
    }
    for (GeneList& list : table.lists)
      resolve_joined_names({table.origin, loader.input, loader.notices}, list.genes, background);
    loader.record_held("genes", table.origin);
  }
  for_each_input(inputs.genes.size(), loader.notices, [&](std::size_t index, Notices& notices) {
    loader.read_text("genes", inputs.genes[index], notices, [&](TextFile& file) {
      lists.push_back(
          {file.name(), stem_of(file.name(), "genes"), read_gene_lists(file, inputs, background)});
    });
  });
  return lists;
}

}  // namespace permsea::io
