/* ld sorts a section named .pdata even in a partial link, and leaves its relocations behind. Exceptions could then not
   pass through the merged functions. */
SECTIONS {
  .pdata$merged : { *(.pdata) }
}
