SECTIONS {
    /* The default padding reads as a conditional branch in Thumb. */
    .text : { *(.text .text.*) } =0
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .tables : { *(.tables.*) }
    .data : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.*) }
    /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
