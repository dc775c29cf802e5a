import { Box, type DOMElement, measureElement } from 'ink';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Text } from './text.js';

type ClampProps = { readonly maxLines: number; readonly children: ReactNode };

/** Shows the first lines of its children. If it hides any, it puts an ellipsis in its parent's right padding. */
export function Clamp({ maxLines, children }: ClampProps): ReactNode {
  const frame = useRef<DOMElement>(null);
  const content = useRef<DOMElement>(null);
  const [cut, setCut] = useState(false);
  useLayoutEffect(() => {
    if (!frame.current || !content.current) return;
    setCut(measureElement(content.current).height > measureElement(frame.current).height);
  });

  return (
    <Box ref={frame} flexDirection="column" minHeight={1} maxHeight={maxLines} overflowY="hidden">
      <Box ref={content} flexDirection="column" flexShrink={0}>
        {children}
      </Box>
      {cut && (
        <Box position="absolute" right={-1} bottom={0}>
          <Text tone="dim">…</Text>
        </Box>
      )}
    </Box>
  );
}
