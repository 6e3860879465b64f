# Writes the made-up tables beside this file: Rscript make.R. It needs haven and bit64.
towns <- data.frame(
  people = c(1204L, NA, 5310L),
  rate = c(0.25, 1.5, NA),
  town = c("Åre", NA, "Cedar"),
  kind = factor(c("rural", "urban", NA)),
  coastal = c(TRUE, NA, FALSE),
  founded = as.Date(c("1850-01-31", NA, "9999-12-31")),
  counted = as.POSIXct(c("2024-01-31 09:30:00", "2024-07-01 00:00:00", NA), tz = "Europe/Paris"),
  key = bit64::as.integer64(c("9007199254740993", NA, "7"))
)
towns$size <- haven::labelled(c(1, 2, NA), c(small = 1, large = 2))
saveRDS(tibble::as_tibble(towns), "towns.rds")
named <- data.frame(rate = c(0.5, 0.75), row.names = c("Ash", "Elm"))
version <- 3
save(towns, named, version, file = "towns.rda", compress = "xz")
haven::write_sas(towns[c("people", "rate", "town", "founded")], "towns.sas7bdat")
haven::write_xpt(towns[c("people", "rate", "town", "founded")], "towns.xpt")
haven::write_dta(towns[c("people", "rate", "town", "kind", "founded", "size")], "towns.dta")
haven::write_sav(towns[c("people", "rate", "town", "kind", "founded", "size")], "towns.sav")
