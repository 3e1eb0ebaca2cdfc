/* Gathers the code that most scripts never run. Patterns match mangled names. */
SECTIONS {
  .text.rare : {
    *(.text.*icu_* .text.*builtins*intl* .text.*zerovec* .text.*zerotrie* .text.*fixed_decimal*)
    *(.text.*calendrical* .text.*writeable* .text.*temporal* .text.*timezone_provider* .text.*ixdtf*)
    *(.text.*jiff* .text.*rustyline* .text.*4repl* .text.*inspect* .text.*disassembler* .text.*tree_dump*)
    *(.text.*oxc_resolver* .text.*simd_json* .text.*serde* .text.*4host4node* .text.*4host3web*)
    *(.text.*host..node* .text.*host..web* .text.*3url* .text.*url..* .text.*idna* .text.*similar*)
    *(.text.*sha1* .text.*sha2* .text.*3md5* .text.*gimli* .text.*addr2line* .text.*backtrace*)
    *(.text.*miniz_oxide* .text.*rustc_demangle* .text.*parse_ts_* .text.*typescript* .text.*jsx*)
    *(.text.*clap_builder6output* .text.*clap_builder5error* .text.*atomics* .text.*disposable*)
  }
} INSERT AFTER .text;
