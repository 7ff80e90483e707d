# Writes the small R files that the tests read: Rscript make.R, in this folder.
# The classes are stand-ins with the slots of the real ones, so that only base R is needed.
setClass("otu_table", contains = "matrix", representation(taxa_are_rows = "logical"))
setClass("taxonomyTable", contains = "matrix")
setClass("sample_data", contains = "data.frame")
slots <- function(class, ...) setClass(class, slots = c(...))
slots("phyloseq", "otu_table", "tax_table", "sam_data", "phy_tree")
slots("DFrame", "rownames", "nrows", "listData")
slots("SimpleList", "listData")
slots("SimpleAssays", "data")
slots("dgCMatrix", "i", "p", "x", "Dim", "Dimnames")
slots("SummarizedExperiment", "assays", "colData", "NAMES", "elementMetadata")

counts <- matrix(c(1L, 0L, 3L, 4L, 5L, 0L), 2, dimnames = list(c("x", "y"), c("a", "b", "c")))
ranks <- matrix(c("F", "F", "Dorea", NA), 2, dimnames = list(c("x", "y"), c("Family", "Genus")))
facts <- data.frame(
  site = factor(c("for\u00eat", NA, "missing")),
  age = c(30L, NA, 41L),
  day = as.Date("2020-01-01") + c(0, 13, 60),
  row.names = colnames(counts)
)
study <- function(values, rows) {
  new("phyloseq",
    otu_table = new("otu_table", values, taxa_are_rows = rows),
    tax_table = new("taxonomyTable", ranks), sam_data = new("sample_data", facts)
  )
}
by_taxon <- study(counts, TRUE)
by_sample <- study(t(counts), FALSE)
sparse <- new("dgCMatrix",
  i = c(0L, 0L, 1L, 0L), p = c(0L, 1L, 3L, 4L), x = c(1, 3, 4, 5), Dim = 2:3,
  Dimnames = list(NULL, NULL)
)
experiment <- new("SummarizedExperiment",
  assays = new("SimpleAssays", data = new("SimpleList", listData = list(logs = log1p(counts), counts = sparse))),
  colData = new("DFrame", rownames = colnames(counts), nrows = 3L, listData = as.list(facts)),
  NAMES = rownames(counts),
  elementMetadata = new("DFrame", nrows = 2L, listData = lapply(as.data.frame(ranks), unname))
)
long <- data.frame(
  OTU = rownames(counts), Sample = rep(colnames(counts), each = 2), Abundance = c(counts)
)
helper <- compiler::cmpfun(function(x) x + 1)

saveRDS(by_taxon, "phyloseq.rds")
save(by_sample, experiment, long, helper, file = "workspace.RData", compress = "xz")
saveRDS(t(counts), "matrix.rds")
saveRDS(ranks, "ranks.rds")
saveRDS(facts, "facts.rds", version = 2)
