/* Linux maps a program in runs of 64 KiB, so code that a controller does not run is resident if it lies among code that
   it does. This moves other commands and optional features apart, by their mangled names. `[!.]` leaves a name that only
   ends in a crate's, which is a generic that the crate happened to instantiate. Code in the wrong place costs only memory. */
SECTIONS {
  /* Copies of these are merged across types, so a name does not tell who runs one. */
  .text.merged : {
    *(.text._RINvNtCs*_4core3ptr13drop_in_place*)
    *(.text._R*5alloc7raw_vec* .text._R*5alloc11collections5btree* .text._R*13new_uninit_in* .text._R*9drop_slow*)
    *(.text._R*9hashbrown3raw* .text._R*17futures_unordered* .text._R*4Drop4drop*)
  }
  /* These run once, at every start. */
  .text.start : {
    *(.text.*12augment_args* .text.*19augment_subcommands* .text.*12clap_builder*)
    *(.text.*serde_saphyr*kube_client* .text.*kube_client*serde_saphyr*)
  }
  .text.apart : {
    *(.text.*tidegate_sandbox[!.]* .text.*tidegate_rehearse[!.]* .text.*tidegate_model[!.]* .text.*tidegate_dashboard[!.]*)
    *(.text.*tidegate_operator[!.]* .text.*tidegate_adopt[!.]* .text.*tidegate_lint[!.]* .text.*tidegate_manifests[!.]*)
    *(.text.*tidegate_operations[!.]* .text.*5rcgen[!.]* .text.*9indicatif[!.]* .text.*annotate_snippets[!.]*)
    *(.text.*clap_complete[!.]* .text.*9addr2line[!.]* .text.*5gimli[!.]* .text.*rustc_demangle[!.]*)
    *(.text.*8tidegate8commands* .text.*8tidegate5trial* .text.*8tidegate4demo* .text.*8tidegate5adopt*)
    *(.text.*8tidegate8rehearse* .text.*8tidegate13notifications* .text.*8tidegate9preflight* .text.*8tidegate5judge*)
    *(.text.*serde_saphyr[!.]* .text.*granit_parser[!.]*)
    *(.text.*tidegate_goplugin[!.]*)
    *(.text.*tidegate_notify[!.]* .text.*6gotmpl[!.]* .text.*6lettre[!.]*)
    *(.text.*tidegate_providers[!.]* .text.*7reqwest[!.]*)
    *(.text.*reqsign_*core[!.]* .text.*9quick_xml[!.]* .text.*jsonpath_rust[!.]* .text.*4pest[!.]*)
    *(.text.*regex_automata[!.]* .text.*regex_syntax[!.]* .text.*aho_corasick[!.]*)
    *(.text.*tidegate_judge[!.]* .text.*tidegate_expr[!.]* .text.*tidegate_core8analysis* .text.*tidegate_api8analysis*)
    *(.text.*tidegate_core10experiment* .text.*tidegate_api10experiment* .text.*tidegate_api6config*)
  }
} INSERT AFTER .text;
