// Takes an emulated PC from reset to `main`, in 64-bit mode with AVX-512 on. tools/check-avx512 has Bochs put the .rom
// section in the place of the BIOS and the rest of the program in memory, so there is nothing to load.

#define CONSOLE_PORT 0xe9

    .section .rom, "ax"
    .code16
rom:
    lgdtl %cs:segment_table - rom
    mov $0x40620, %eax // XSAVE, SSE and its exceptions, and wide page tables.
    mov %eax, %cr4
    mov $page_map, %eax
    mov %eax, %cr3
    mov $0xc0000080, %ecx // The register of extended features, whose bit 8 is long mode.
    rdmsr
    bts $8, %eax
    wrmsr
    mov $0x80000023, %eax // Paging, the floating-point unit and protection.
    mov %eax, %cr0
    ljmpl $8, $_start
segment_table:
    .word 15
    .long segments
    .org 0xfff0 // Where the processor starts.
    ljmp $0xf000, $0 // To the copy of the ROM in the first MiB, since paging will hide this one.
    .org 0x10000

    .data
    // The first GiB is mapped to itself, as 512 large pages.
    .balign 4096
page_map:
    .quad page_directories + 3
    .balign 4096
page_directories:
    .quad pages + 3
    .balign 4096
pages:
    .rept 512
    .quad (. - pages) << 18 | 0x83
    .endr
segments:
    .quad 0, 0x00209a0000000000 // The null segment, and one of 64-bit code.

    .text
    .code64
    .globl _start, write, strlen, memset, bcmp, floor
_start:
    mov $0x1000000, %esp
    fninit
    xor %ecx, %ecx
    xor %edx, %edx
    mov $0xe7, %eax // The registers of x87, SSE, AVX and AVX-512.
    xsetbv
    call __cpu_indicator_init // The constructor behind __builtin_cpu_supports.
    call main
    ud2 // With no handlers, any fault stops the machine.

// The C library's own versions of these need a kernel, or its start-up code to choose among them.

write:
    mov %rdx, %rax
    mov %rdx, %rcx
    mov $CONSOLE_PORT, %dx
    rep outsb
    ret

strlen:
    mov $-1, %rax
1:  inc %rax
    cmpb $0, (%rdi, %rax)
    jne 1b
    ret

memset:
    push %rdi
    mov %esi, %eax
    mov %rdx, %rcx
    rep stosb
    pop %rax
    ret

bcmp:
    xor %eax, %eax
    mov %rdx, %rcx
    repe cmpsb
    setne %al
    ret

floor:
    roundsd $9, %xmm0, %xmm0
    ret

    .section .note.GNU-stack, "", @progbits
