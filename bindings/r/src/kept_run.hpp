// A finished run as a value of R's, which lasts through saveRDS() and parallel::mclapply().
//
// An external pointer would come back null. This is an empty raw vector of a class of its own,
// which R asks what to store: that is the files of the run's folder, and they are what it reads
// back.
#pragma once

#include <cpp11.hpp>
#include <cpp11/external_pointer.hpp>
#include <memory>

#include "permsea/job.hpp"

// It needs the headers above.
#include <R_ext/Altrep.h>

namespace permsea::r {

using KeptPointer = cpp11::external_pointer<std::shared_ptr<const KeptRun>>;

inline R_altrep_class_t kept_class;

inline cpp11::sexp to_r(std::shared_ptr<const KeptRun> run) {
  if (!run) return R_NilValue;
  const KeptPointer pointer(new std::shared_ptr(std::move(run)));
  return cpp11::safe[R_new_altrep](kept_class, pointer, R_NilValue);
}

inline const KeptRun& kept_run(SEXP value) {
  if (R_altrep_inherits(value, kept_class) == 0) cpp11::stop("this is not the record of a run");
  return **KeptPointer(R_altrep_data1(value));
}

inline void register_kept_class(DllInfo* library) {
  kept_class = R_make_altraw_class("kept_run", "permsea", library);
  R_set_altrep_Length_method(kept_class, [](SEXP) -> R_xlen_t { return 0; });
  R_set_altvec_Dataptr_method(kept_class, [](SEXP, Rboolean) -> void* { return &kept_class; });
  R_set_altrep_Duplicate_method(kept_class, [](SEXP value, Rboolean) { return value; });
  R_set_altrep_Unserialize_method(kept_class, [](SEXP, SEXP files) { return files; });
  R_set_altrep_Serialized_state_method(kept_class, [](SEXP value) {
    SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("permsea"))));
    SEXP files = Rf_eval(PROTECT(Rf_lang2(Rf_install("packed_files"), value)), package);
    UNPROTECT(3);
    return files;
  });
}

}  // namespace permsea::r
