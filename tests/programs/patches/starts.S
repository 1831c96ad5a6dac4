/* Functions whose first bytes are hard to move, or must not be. Each returns 7 when it is given 3. */
.macro function name
	.balign 16
	.globl \name
	.type \name, %function
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

	.text
function ok_reads_nearby
	cmpl $7, seven(%rip)
	sete %al
	movzbl %al, %eax
	imul $7, %eax
	ret
end ok_reads_nearby

function ok_branches
	test %edi, %edi
	jnz 1f
	xor %eax, %eax
	ret
1:	mov $7, %eax
	ret
end ok_branches

function ok_calls
	push %rax
	.cfi_adjust_cfa_offset 8
	call add_four
	pop %rcx
	.cfi_adjust_cfa_offset -8
	ret
end ok_calls

function ok_calls_indirectly
	push %rax
	.cfi_adjust_cfa_offset 8
	call *pointer(%rip)
	pop %rcx
	.cfi_adjust_cfa_offset -8
	ret
end ok_calls_indirectly

function ok_marked
	endbr64
	jmp add_four
end ok_marked

function ok_padded
	lea 4(%rdi), %eax
	ret
end ok_padded

function no_loop_at_start
1:	inc %edi
	cmp $7, %edi
	jne 1b
	mov %edi, %eax
	ret
end no_loop_at_start

function no_loop_within
	xor %eax, %eax
1:	inc %eax
	cmp $7, %eax
	jne 1b
	ret
end no_loop_within

function no_entered_from_afar
	xor %edi, %edi
.Lafar:	mov $7, %eax
	ret
end no_entered_from_afar

function no_switch_within
	xor %eax, %eax
2:	add $7, %eax
	cmp $7, %eax
	je 1f
	lea cases(%rip), %rdx
	movslq (%rdx), %rcx
	add %rdx, %rcx
	jmp *%rcx
1:	ret
end no_switch_within
	.section .rodata
cases:	.long 2b - cases, 0
seven:	.long 7
	.text

function no_short
	lea 4(%rdi), %eax
	ret
end no_short
	.type add_four, %function
add_four:
	.cfi_startproc
	lea 4(%rdi), %eax
	ret
end add_four

	.balign 16
	.globl no_unwind_table
	.type no_unwind_table, %function
no_unwind_table:
	mov $7, %eax
	ret
	.size no_unwind_table, . - no_unwind_table

	.skip 400, 0xcc
function ok_jumps_afar
	jmp .Lafar
end ok_jumps_afar

	.data
pointer: .quad add_four
	.globl all_functions
all_functions:
	.quad ok_reads_nearby, ok_branches, ok_calls, ok_calls_indirectly, ok_marked, ok_padded
	.quad ok_jumps_afar, no_loop_at_start, no_loop_within, no_entered_from_afar
	.quad no_switch_within, no_short, no_unwind_table, 0

	.section .note.GNU-stack, "", %progbits
